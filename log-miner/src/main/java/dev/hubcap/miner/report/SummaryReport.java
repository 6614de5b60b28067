package dev.hubcap.miner.report;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Prints a summary: as lists with bars for people, and as one flat table for programs. */
public final class SummaryReport {
  private static final int BAR = 30;
  private static final int MOST_HOURS = 72;

  private final Summary summary;
  private final PrintWriter out;

  public SummaryReport(Summary summary, PrintWriter out) {
    this.summary = summary;
    this.out = out;
  }

  public void print(Format format) {
    if (format == Format.TABLE) {
      printText();
      return;
    }
    Sheet sheet =
        format.sheet(List.of("by", "value", "changes", "bytes", "exact"), summary.zone, out);
    add(sheet, "total", null, summary.total.changes, summary.total.bytes, true);
    add(sheet, "transactions", null, summary.transactions, null, true);
    for (Section section : Section.of(summary)) {
      for (Section.Line line : section.lines()) {
        add(sheet, section.name(), line.label(), line.changes(), line.bytes(), line.exact());
      }
    }
    if (summary.total.changes > 0) {
      addPeak(sheet, "peak second", summary.timeline.busiestSecond());
      addPeak(sheet, "peak minute", summary.timeline.busiestMinute());
    }
    sheet.finish();
  }

  private static void addPeak(Sheet sheet, String name, Timeline.Peak peak) {
    add(sheet, name, Instant.ofEpochSecond(peak.start()), peak.changes(), null, true);
  }

  private static void add(Sheet sheet, @Nullable Object... cells) {
    sheet.add(Arrays.asList(cells));
  }

  private void printText() {
    out.printf(
        Locale.ROOT,
        "Changes: %,d   Transactions: %,d   Bytes: %,d%n",
        summary.total.changes,
        summary.transactions,
        summary.total.bytes);
    if (summary.total.changes == 0) {
      return;
    }
    Timeline.Peak second = summary.timeline.busiestSecond();
    Timeline.Peak minute = summary.timeline.busiestMinute();
    out.printf(
        Locale.ROOT,
        "Peak: %,d in the second %s, and %,d in the minute %s%n",
        second.changes(),
        time(second.start(), "uuuu-MM-dd HH:mm:ssxxx"),
        minute.changes(),
        time(minute.start(), "uuuu-MM-dd HH:mmxxx"));
    for (Section section : Section.of(summary)) {
      chart(section.name().equals(Section.HOUR) ? overTime() : section);
    }
  }

  /** Quiet hours show too, so that the bars keep to scale in time. Many hours go by the day. */
  private Section overTime() {
    NavigableMap<Long, Tally> hours = new TreeMap<>(summary.timeline.hours());
    boolean byDay = hours.lastKey() - hours.firstKey() >= (long) MOST_HOURS * Timeline.HOUR;
    for (long at = hours.firstKey(); !byDay && at < hours.lastKey(); at += Timeline.HOUR) {
      hours.putIfAbsent(at, new Tally());
    }
    Map<String, Tally> steps = new LinkedHashMap<>();
    hours.forEach(
        (start, tally) ->
            steps
                .computeIfAbsent(
                    time(start, byDay ? "uuuu-MM-dd" : "uuuu-MM-dd HH:mmxxx"),
                    unused -> new Tally())
                .add(tally.changes, tally.bytes));
    return new Section(
        byDay ? "day" : Section.HOUR,
        steps.entrySet().stream()
            .map(step -> new Section.Line(step.getKey(), step.getValue()))
            .toList());
  }

  private void chart(Section section) {
    long most = section.lines().stream().mapToLong(Section.Line::changes).max().orElse(0);
    if (most == 0) {
      return;
    }
    out.println();
    String heading = section.name().equals(Section.ROW) ? "busiest rows" : section.name();
    Sheet sheet = Format.TABLE.sheet(List.of(heading, "changes", "bytes", ""), summary.zone, out);
    for (Section.Line line : section.lines()) {
      add(
          sheet,
          requireNonNullElse(line.label(), "(not recorded)"),
          line.changes(),
          line.bytes(),
          "#".repeat((int) Math.ceil((double) BAR * line.changes() / most))
              + (line.exact() ? "" : " at least"));
    }
    sheet.finish();
  }

  private String time(long second, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .format(Instant.ofEpochSecond(second).atZone(summary.zone));
  }
}
