package dev.hubcap.databases.replay;

/** Why SQL is written, which decides what becomes of a row that is not as expected. */
public enum Purpose {
  /** Fills empty tables. */
  BASELINE,
  /**
   * The row is reported and overwritten, since a node that had drifted puts such steps in history.
   */
  REDO,
  /** Everything fails. */
  UNDO
}
