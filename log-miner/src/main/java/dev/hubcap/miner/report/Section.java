package dev.hubcap.miner.report;

import dev.hubcap.miner.KeyText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One list of a summary, in the order in which it is shown. */
record Section(String name, List<Line> lines) {
  static final String HOUR = "hour";
  static final String ROW = "row";

  private static final int BUSIEST_ROWS = 10;

  /**
   * One line of it.
   *
   * @param label text or an instant; null for a user who was not recorded
   * @param exact false if there may have been more changes
   */
  record Line(@Nullable Object label, long changes, long bytes, boolean exact) {
    Line(@Nullable Object label, Tally tally) {
      this(label, tally.changes, tally.bytes, true);
    }
  }

  static List<Section> of(Summary summary) {
    return List.of(
        largestFirst("table", summary.tables()),
        largestFirst("operation", summary.operations),
        largestFirst("origin", summary.origins),
        largestFirst("user", summary.users),
        new Section(
            HOUR,
            summary.timeline.hours().entrySet().stream()
                .map(hour -> new Line(Instant.ofEpochSecond(hour.getKey()), hour.getValue()))
                .toList()),
        new Section(
            ROW,
            summary.rows.top(BUSIEST_ROWS).stream()
                .map(
                    row ->
                        new Line(
                            summary.lastName(row.table.id()) + " " + KeyText.of(row.table, row.key),
                            row.tally.changes,
                            row.tally.bytes,
                            row.missedAtMost == 0))
                .toList()));
  }

  private static Section largestFirst(String name, Map<? extends @Nullable String, Tally> tallies) {
    List<Line> lines = new ArrayList<>();
    tallies.forEach((label, tally) -> lines.add(new Line(label, tally)));
    lines.sort(
        Comparator.comparingLong((Line line) -> -line.changes())
            .thenComparing(line -> String.valueOf(line.label())));
    return new Section(name, lines);
  }
}
