package dev.hubcap.miner;

/** What a mined change did. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  TRUNCATE,
  DDL,
  /** From {@code verify --repair}: every node is to hold this row, whatever it held. */
  REPAIR,
  /** Only information: what the outcome changed stands before it, under the same SCN. */
  CONFLICT,
  /** A user-defined event, which no node stores. */
  EVENT
}
