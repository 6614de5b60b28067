package dev.hubcap.miner.report;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the rows that change most, in bounded memory, after Misra and Gries: when the table is
 * full, every row loses the median weight, and those left with none go.
 */
final class BusyRows {
  private static final int ENTRY_BYTES = 200;

  private final long mostBytes;
  private final Map<Key, Count> counts = new HashMap<>();
  private long bytes;
  private long forgotten;

  private record Key(String tableId, Row identity) {}

  /** A row's changes since it was last taken in. */
  static final class Count {
    final TableVersion table;
    final Row key;
    final Tally tally = new Tally();

    /** It may have had so many more before that. */
    final long missedAtMost;

    private long weight;

    private Count(TableVersion table, Row key, long missedAtMost) {
      this.table = table;
      this.key = key;
      this.missedAtMost = missedAtMost;
    }

    private long size() {
      return ENTRY_BYTES + 2 * key.byteCount();
    }
  }

  BusyRows(long mostBytes) {
    this.mostBytes = mostBytes;
  }

  void add(TableVersion table, Row key, Row identity, long changeBytes) {
    Count count =
        counts.computeIfAbsent(
            new Key(table.id(), identity), unused -> new Count(table, key, forgotten));
    bytes += count.weight++ == 0 ? count.size() : 0;
    count.tally.add(1, changeBytes);
    if (bytes > mostBytes) {
      long[] weights = counts.values().stream().mapToLong(each -> each.weight).sorted().toArray();
      long median = weights[weights.length / 2];
      forgotten += median;
      counts.values().forEach(each -> each.weight -= median);
      counts.values().removeIf(each -> each.weight <= 0);
      bytes = counts.values().stream().mapToLong(Count::size).sum();
    }
  }

  /** Those that changed more than once, the busiest first. */
  List<Count> top(int most) {
    return counts.values().stream()
        .filter(count -> count.tally.changes > 1)
        .sorted(
            Comparator.comparingLong((Count count) -> -count.tally.changes)
                .thenComparing(count -> count.table.name() + " " + count.key))
        .limit(most)
        .toList();
  }
}
