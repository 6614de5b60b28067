package dev.hubcap.cli.operations;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.TableName;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Text for a terminal. */
public final class Text {
  private Text() {}

  /** Spells out control characters, so that a name from a database cannot drive the terminal. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints()
        .forEach(
            point -> {
              if (Character.isISOControl(point) && point != '\n') {
                shown.append("\\x").append(HexFormat.of().toHexDigits((byte) point));
              } else {
                shown.appendCodePoint(point);
              }
            });
    return shown.toString();
  }

  /** Names the first few. */
  public static String some(List<TableName> tables, int most) {
    String names = tables.stream().limit(most).map(TableName::toString).collect(joining(", "));
    return tables.size() > most ? names + " and " + (tables.size() - most) + " more tables" : names;
  }

  /** Lines up rows of equal length in columns. */
  public static List<String> table(List<List<String>> rows) {
    List<List<String>> cells =
        rows.stream()
            .map(row -> row.stream().map(cell -> printable(cell).replace("\n", "\\n")).toList())
            .toList();
    int[] widths =
        IntStream.range(0, cells.get(0).size())
            .map(column -> cells.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
            .toArray();
    return cells.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(
                        column ->
                            row.get(column) + " ".repeat(widths[column] - row.get(column).length()))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }
}
