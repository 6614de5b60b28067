package dev.hubcap.cli.conflicts;

/** Prints entries as they come, and keeps none. */
public interface Listing {
  void add(LogEntry entry);

  /** Not called after a failure, so that a script cannot take a part for the whole. */
  default void finish() {}
}
