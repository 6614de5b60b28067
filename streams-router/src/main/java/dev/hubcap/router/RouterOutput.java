package dev.hubcap.router;

import dev.hubcap.schemas.records.RoutedRecord;

/** Where routed records go. */
interface RouterOutput {
  /** Returns the number of bytes that were sent. */
  int toNode(String node, RoutedRecord record);

  void toJournal(RoutedRecord record);

  void toConflicts(RoutedRecord record);
}
