package dev.hubcap.cli.verify;

import static java.util.stream.Collectors.joining;

import dev.hubcap.cli.operations.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A report for a terminal. */
public final class ReportText {
  private final Report report;
  private final List<String> lines = new ArrayList<>();

  private ReportText(Report report) {
    this.report = report;
  }

  /** A line feed in a name or a value is spelt out, so that it cannot pass for a line of ours. */
  public static List<String> lines(Report report) {
    ReportText text = new ReportText(report);
    text.write();
    return text.lines.stream().map(line -> Text.printable(line).replace("\n", "\\n")).toList();
  }

  public static String count(long number, String thing) {
    return String.format(Locale.ROOT, "%,d %s%s", number, thing, number == 1 ? "" : "s");
  }

  private void write() {
    report.definitions().forEach(this::write);
    report.differences().forEach(this::write);
    for (Report.Orphans orphans : report.orphans()) {
      lines.add(
          "%s at %s: %s with no parent in %s (%s)"
              .formatted(
                  orphans.table(),
                  orphans.node(),
                  count(orphans.count(), "row"),
                  orphans.parent(),
                  orphans.constraint()));
      list(orphans.listed(), orphans.count());
    }
    for (Report.Moving moving : report.moving()) {
      lines.add(
          "%s at %s: %s never held still, and could not be compared"
              .formatted(moving.table(), moving.node(), count(moving.count(), "row")));
      list(moving.listed(), moving.count());
    }
    report
        .altered()
        .forEach(
            table -> lines.add(table + " was altered while it was compared. Verify it again."));
    report
        .parked()
        .forEach(
            (node, parked) ->
                lines.add(
                    "Node %s has %s, whose rows may differ: hubcap errors list"
                        .formatted(node, count(parked, "parked transaction"))));
    if (report.unconfirmed() != null) {
      lines.add("Changes in flight cannot be told from drift. " + report.unconfirmed());
    }
    lines.add(summary());
  }

  private void write(Report.Definition difference) {
    String what =
        switch (difference.part()) {
          case Definitions.WHOLE_TABLE ->
              difference.atNode() == null
                  ? "the table is missing, or is not replicated"
                  : report.source() + " has no such replicated table";
          case Definitions.ROWS -> "rows were not compared, since the columns or the key differ";
          default ->
              "%s is %s, but at %s it is %s"
                  .formatted(
                      difference.part(),
                      Objects.requireNonNullElse(difference.atNode(), "missing"),
                      report.source(),
                      Objects.requireNonNullElse(difference.atSource(), "missing"));
        };
    lines.add("%s at %s: %s".formatted(difference.table(), difference.node(), what));
  }

  private void write(Report.Rows rows) {
    lines.add(
        String.format(
            Locale.ROOT,
            "%s at %s: %,d missing, %,d extra, %,d changed",
            rows.table(),
            rows.node(),
            rows.missing(),
            rows.extra(),
            rows.changed()));
    for (Report.Listed row : rows.listed()) {
      lines.add(
          "  %-8s%s%s"
              .formatted(
                  row.kind(),
                  key(row.key()),
                  row.copies() > 1 ? ", " + row.copies() + " copies" : ""));
      for (Report.Value value : row.columns()) {
        lines.add(
            "            %s is %s, but at %s it is %s"
                .formatted(
                    value.column(),
                    quoted(value.atNode()),
                    report.source(),
                    quoted(value.atSource())));
      }
    }
    more(rows.count() - rows.listed().stream().mapToLong(Report.Listed::copies).sum());
  }

  private void list(List<Map<String, @Nullable String>> keys, long count) {
    keys.forEach(key -> lines.add("  " + key(key)));
    more(count - keys.size());
  }

  private void more(long count) {
    if (count > 0) {
      lines.add(String.format(Locale.ROOT, "  and %,d more", count));
    }
  }

  private String summary() {
    List<String> found = new ArrayList<>();
    addIfAny(found, report.differingRows(), "differing row");
    addIfAny(
        found,
        report.definitions().stream().map(Report.Definition::table).distinct().count(),
        "differing table definition");
    addIfAny(found, report.orphans().stream().mapToLong(Report.Orphans::count).sum(), "orphan");
    addIfAny(found, report.altered().size(), "unfinished table");
    return "Compared %s with %s (%s, %s): %s."
        .formatted(
            String.join(", ", report.nodes()),
            report.source(),
            count(report.tables(), "table"),
            count(report.rows(), "row"),
            found.isEmpty() ? "no differences" : String.join(", ", found));
  }

  private static void addIfAny(List<String> found, long number, String thing) {
    if (number > 0) {
      found.add(count(number, thing));
    }
  }

  private static String key(Map<String, @Nullable String> values) {
    return values.entrySet().stream()
        .map(value -> value.getKey() + " = " + quoted(value.getValue()))
        .collect(joining(", ", "(", ")"));
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "NULL" : "'" + value.replace("'", "''") + "'";
  }
}
