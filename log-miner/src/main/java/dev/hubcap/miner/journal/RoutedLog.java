package dev.hubcap.miner.journal;

import dev.hubcap.schemas.records.RoutedRecord;

/** One of the router's topics, as far as it is kept. */
public interface RoutedLog extends AutoCloseable {
  String name();

  /** The SCN of its last whole transaction when the history was opened; 0 if it never had one. */
  long lastScn();

  /** Goes to the first record that reaches the SCN. Returns false if none does. */
  boolean seek(long scn);

  /** Waits for the next record. It is only asked for one that must exist. */
  RoutedRecord next();

  @Override
  void close();
}
