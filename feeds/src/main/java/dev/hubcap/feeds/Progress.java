package dev.hubcap.feeds;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Keeps the feeds' place in the journal, and sees to it that no transaction is passed unread.
 *
 * <p>All feeds share one reading. Where one is behind or new, the reading goes back for it, and the
 * others pass over what they have published.
 */
final class Progress {
  private final Ledger ledger;
  private final FeedOptions options;
  private boolean holdsReviewed;

  Progress(Ledger ledger, FeedOptions options) {
    this.ledger = ledger;
    this.options = options;
  }

  /**
   * Returns the offset to read from. If that is gone, the oldest record will do: gaps go by SCN.
   *
   * @param oldest the journal's first offset
   * @param fromStart whether some feed begins afresh
   */
  long resume(long oldest, boolean fromStart) {
    Ledger.Reading saved = ledger.reading();
    if (saved == null) {
      if (oldest == 0) {
        moveTo(new Cursor(0, 0));
      }
      return oldest;
    }
    long offset =
        fromStart || !saved.selection().equals(options.selection()) ? 0 : saved.cursor().offset();
    for (Feed feed : ledger.feeds()) {
      boolean selected = options.selects().test(feed.table());
      if (selected && feed.heldAt() != null) {
        offset = Math.min(offset, feed.heldAt().offset());
      } else if (!selected && feed.heldAt() == null) {
        ledger.put(feed.held(saved.cursor(), null));
      }
    }
    moveTo(new Cursor(offset, saved.cursor().scn()));
    return Math.max(oldest, offset);
  }

  /**
   * The next transaction to be read whole is the first after this SCN, and begins at this offset or
   * later.
   *
   * @throws FeedStoppedException if that leaves some out. Nothing has changed then
   */
  void arrive(long offset, long afterScn) {
    Cursor cursor = cursor();
    if (cursor != null && isGap(cursor, afterScn)) {
      throw FeedStoppedException.gap(cursor.scn(), afterScn);
    }
    if (!holdsReviewed) {
      holdsReviewed = true;
      reviewHolds(afterScn);
    }
    moveTo(new Cursor(offset, afterScn));
  }

  /** The transaction that was being read has ended. */
  void finish(long scn) {
    moveTo(new Cursor(requireNonNull(cursor()).offset(), scn));
  }

  /** No transaction is open, and none begins before this offset. */
  void passTo(long offset) {
    Cursor cursor = cursor();
    if (cursor != null) {
      moveTo(new Cursor(offset, cursor.scn()));
    }
  }

  @Nullable Cursor cursor() {
    Ledger.Reading reading = ledger.reading();
    return reading == null ? null : reading.cursor();
  }

  /** A feed that had stopped tries again, if the journal still holds all that it lacks. */
  private void reviewHolds(long afterScn) {
    for (Feed feed : ledger.feeds()) {
      Cursor held = feed.heldAt();
      if (held != null && options.selects().test(feed.table())) {
        ledger.put(
            isGap(held, afterScn)
                ? feed.held(held, FeedStoppedException.gap(held.scn(), afterScn).getMessage())
                : feed.released());
      }
    }
  }

  private boolean isGap(Cursor cursor, long afterScn) {
    return afterScn > Math.max(cursor.scn(), options.skipThrough());
  }

  private void moveTo(Cursor cursor) {
    ledger.put(new Ledger.Reading(cursor, options.selection()));
  }
}
