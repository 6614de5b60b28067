package dev.hubcap.router;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RouterState;
import org.jspecify.annotations.Nullable;

/**
 * Passes over the window for one node, a page at a time. After a truncation it finds the writes
 * that were on their way to the origin. After a copy it has the newcomer check every row, since the
 * hub's snapshot can hold a value that lost a conflict.
 */
final class Sweeping {
  private final Agreement agreement;
  private final Window window;

  Sweeping(Agreement agreement) {
    this.agreement = agreement;
    this.window = agreement.window;
  }

  /** Sweeps one page in a transaction of its own, and returns the bytes that it read. */
  long step(RouterState.Sweep sweep, Member node) {
    Page page = window.pages.page(sweep.nextPage());
    long bytes = 64;
    if (sweep.afterTruncate() && page.scn() <= node.marker) {
      return bytes;
    }
    agreement.dispatch.begin(node, new Commit(0, 0, sweep.timeMicros()), null, true);
    for (int place = 0; place < page.count(); place++) {
      WindowEntry entry = window.pages.latest(page, place, sweep.nextPage());
      if (entry == null) {
        continue;
      }
      bytes += entry.storedBytes;
      if (!sweep.afterTruncate()) {
        agreement.open(entry, entry.table, null);
        agreement.correctCrossed(entry, entry.table, entry.row);
      } else if (entry.truncations < window.truncations(entry.table).count()
          && entry.hasWriteInFlightTo(node)) {
        settleAgainstTruncation(entry, node);
      }
    }
    agreement.end();
    return bytes;
  }

  /** The truncation is a delete that clashes with the write. A write that wins is put back. */
  private void settleAgainstTruncation(WindowEntry entry, Member node) {
    Truncations truncations = window.truncations(entry.table);
    boolean wipedByThisOne =
        entry.truncations == truncations.count() - 1
            && truncations.last().member() == node.number
            && !truncations.isDrop();
    Row survivor =
        entry.row != null && wipedByThisOne
            ? agreement.resolve(entry, entry.table, "truncate/write", entry.row, null)
            : null;
    @Nullable Stamp[] stamps = entry.stamps.clone();
    agreement.open(entry, entry.table, null);
    if (survivor != null) {
      agreement.agree(entry, entry.table, survivor);
      entry.stamps = stamps;
    }
    agreement.correctCrossed(entry, entry.table, null);
  }
}
