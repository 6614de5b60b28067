package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.Row;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A statement on a user's table. It may run under the owner's path, so it qualifies every function
 * and operator that a closer match in another schema could displace.
 *
 * @param arrays one for each {@link #ARRAY} in the text, in order
 */
record TableStatement(String sql, List<String[]> arrays) {
  /** No name or expression can hold this character, as it can a question mark. */
  private static final String PLACE = "\0";

  /** Stands in the text for a parameter of type {@code text[]}. */
  static final String ARRAY = PLACE + "::text[]";

  TableStatement(String sql) {
    this(sql, List.of());
  }

  /** Takes one array for each of the rows' places. */
  TableStatement(String sql, Collection<Row> rows, int[] places) {
    this(sql, arraysOf(rows, places));
  }

  static List<String[]> arraysOf(Collection<Row> rows, int[] places) {
    return Arrays.stream(places)
        .mapToObj(place -> rows.stream().map(row -> row.text(place)).toArray(String[]::new))
        .toList();
  }

  String forDriver() {
    return sql.replace(PLACE, "?");
  }

  /** The text for {@code hubcap.run_as}, whose arguments this adds to. */
  String forRunner(List<String> arguments) {
    String[] pieces = sql.split(PLACE, -1);
    StringBuilder text = new StringBuilder(pieces[0]);
    for (int index = 0; index < arrays.size(); index++) {
      arguments.add(literal(arrays.get(index)));
      text.append("$1[").append(arguments.size()).append(']').append(pieces[index + 1]);
    }
    return text.toString();
  }

  private static String literal(@Nullable String[] items) {
    StringJoiner literal = new StringJoiner(",", "{", "}");
    for (String item : items) {
      literal.add(
          item == null ? "NULL" : '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
    }
    return literal.toString();
  }
}
