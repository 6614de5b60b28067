package dev.hubcap.feeds;

import java.util.Comparator;

/**
 * A change's place in the journal, the same at every reading.
 *
 * @param ordinal its place in its transaction, from 1
 */
record Mark(long scn, long ordinal) {
  static final Mark START = new Mark(0, 0);

  static final Comparator<Mark> ORDER =
      Comparator.comparingLong(Mark::scn).thenComparingLong(Mark::ordinal);

  Mark previous() {
    return new Mark(scn, ordinal - 1);
  }

  boolean isAfter(Mark other) {
    return ORDER.compare(this, other) > 0;
  }
}
