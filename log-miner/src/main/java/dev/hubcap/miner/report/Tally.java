package dev.hubcap.miner.report;

/** A count of changes and of their bytes. */
final class Tally {
  long changes;
  long bytes;

  void add(long moreChanges, long moreBytes) {
    changes += moreChanges;
    bytes += moreBytes;
  }
}
