package dev.hubcap.router.conflict;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One table, and a short way to write its rows and conflicts. */
final class Samples {
  static final TableGlob ITEMS = new TableGlob("public.items");
  static final TableVersion TABLE =
      new TableVersion(
          new TableName("public", "items"),
          List.of(
              new Column("id", "numeric"),
              new Column("a", "text"),
              new Column("b", "text"),
              new Column("n", "numeric(30,2)")),
          List.of("id"));

  private Samples() {}

  /** Values between spaces, with ~ for NULL. A lone - is an absent row. */
  static Row row(String values) {
    return values.equals("-")
        ? null
        : Row.ofText(
            Arrays.stream(values.split(" "))
                .map(value -> value.equals("~") ? null : value)
                .toArray(String[]::new));
  }

  /** Such as s1@20. */
  static Write write(String text) {
    String node = text.substring(0, text.indexOf('@'));
    return new Write(
        node,
        node.equals("hub") ? 0 : Integer.parseInt(node.substring(1)),
        Long.parseLong(text.substring(node.length() + 1)));
  }

  static Map<Integer, Write> everywhere(String rival) {
    return Map.of(0, write(rival), 1, write(rival), 2, write(rival), 3, write(rival));
  }

  static Conflict conflict(
      String before, String after, String agreed, String write, Map<Integer, Write> rivals) {
    return new Conflict(TABLE, row(agreed), row(before), row(after), write(write), rivals);
  }

  static Resolution resolution(String row, String rule) {
    return new Resolution(row(row), rule);
  }
}
