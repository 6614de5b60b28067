package dev.hubcap.cli.conflicts;

import static java.util.stream.Collectors.joining;

import dev.hubcap.cli.operations.Text;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.io.PrintWriter;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A heading for each entry, and under it the versions side by side. */
public final class TextListing implements Listing {
  /** Room for a UUID or a timestamp. */
  private static final int LONGEST = 40;

  private static final Set<String> AMBIGUOUS = Set.of("", "-", "NULL");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS 'UTC'").withZone(ZoneOffset.UTC);

  private final PrintWriter out;

  public TextListing(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void add(LogEntry entry) {
    Change.Conflict conflict = entry.conflict();
    String heading =
        "%s  SCN %d  %s (%s)  %s  rule %s: %s"
            .formatted(
                TIME.format(entry.time()),
                entry.scn(),
                entry.table().name(),
                key(entry),
                conflict.kind(),
                conflict.rule(),
                entry.outcome());
    List<String> lines = new ArrayList<>(Text.table(List.of(List.of(heading))));
    Text.table(versions(entry)).forEach(line -> lines.add("  " + line));
    lines.forEach(line -> out.print(line + "\n"));
    out.println();
  }

  private static String key(LogEntry entry) {
    Row key = entry.conflict().key();
    return IntStream.range(0, key.size())
        .mapToObj(place -> entry.table().key().get(place) + "=" + cell(key, place))
        .collect(joining(", "));
  }

  private static List<List<String>> versions(LogEntry entry) {
    Change.Conflict conflict = entry.conflict();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "COLUMN",
            "BEFORE",
            "INCOMING (" + conflict.origin() + ")",
            conflict.rival() == null ? "EXISTING" : "EXISTING (" + conflict.rival() + ")",
            "RESULT"));
    List<String> names = entry.table().columnNames();
    for (int place = 0; place < names.size(); place++) {
      rows.add(
          List.of(
              names.get(place),
              cell(conflict.before(), place),
              cell(conflict.incoming(), place),
              cell(conflict.existing(), place),
              cell(conflict.result(), place)));
    }
    return rows;
  }

  private static String cell(@Nullable Row row, int place) {
    if (row == null) {
      return "-";
    }
    String text = row.text(place);
    if (text == null) {
      return "NULL";
    }
    if (text.codePointCount(0, text.length()) > LONGEST) {
      return text.substring(0, text.offsetByCodePoints(0, LONGEST - 3)) + "...";
    }
    return AMBIGUOUS.contains(text) || !text.equals(text.strip()) ? "'" + text + "'" : text;
  }
}
