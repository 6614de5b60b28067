package dev.hubcap.databases.postgres;

import static dev.hubcap.databases.postgres.ScriptText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes statements on single rows from the dictionary alone. A row is found by its key and must
 * hold the expected text in every column. They name no type, since it may have been renamed.
 */
final class RowSql {
  /** Types whose values are equal only if their texts are. */
  private static final Set<String> EXACT_TYPES =
      Set.of("smallint", "integer", "bigint", "boolean", "uuid", "date", "bytea");

  private static final Pattern TEXT_TYPE = Pattern.compile("text|character varying(\\(\\d+\\))?");
  private static final Pattern EXTENSION_TYPE = Pattern.compile("([^\\p{Cc}]+)\\.(citext|ltree)");

  private final TableVersion table;
  private final String name;
  private final List<String> columns;

  RowSql(TableVersion table) {
    this.table = table;
    this.name = ScriptText.name(table.name());
    this.columns = table.columnNames().stream().map(ScriptText::name).toList();
  }

  /** The column of the table that a statement calls {@code t}. */
  String column(int place) {
    return "t." + columns.get(place);
  }

  IntStream places() {
    return IntStream.range(0, columns.size());
  }

  /** One statement, with no semicolon. */
  String change(@Nullable Row before, @Nullable Row after) {
    if (before == null) {
      return insert(List.of(ScriptText.literals(requireNonNull(after))));
    }
    String where = where(before);
    if (after == null) {
      return delete(where);
    }
    int[] changed = places().filter(place -> !before.sameAt(place, after)).toArray();
    return update(
        changed.length > 0 ? changed : places().toArray(),
        place -> literal(after.text(place)),
        where);
  }

  /** Takes each row as SQL for its values. */
  String insert(List<String> rows) {
    if (columns.isEmpty()) {
      return "INSERT INTO %s SELECT FROM generate_series(1, %d)".formatted(name, rows.size());
    }
    return rows.stream()
        .collect(
            joining(
                "),\n  (",
                "INSERT INTO "
                    + name
                    + " ("
                    + String.join(", ", columns)
                    + ") OVERRIDING SYSTEM VALUE VALUES"
                    + (rows.size() == 1 ? " (" : "\n  ("),
                ")"));
  }

  String update(int[] changed, IntFunction<String> values, String where) {
    return "UPDATE ONLY "
        + name
        + " t SET "
        + Arrays.stream(changed)
            .mapToObj(place -> columns.get(place) + " = " + values.apply(place))
            .collect(joining(", "))
        + " WHERE "
        + where;
  }

  String delete(String where) {
    return "DELETE FROM ONLY " + name + " t WHERE " + where;
  }

  /** Leaves the row of this key as given, or absent, whatever it was. */
  String overwrite(Row key, @Nullable Row row) {
    int[] keyPlaces = table.keyPlaces();
    String removal =
        delete(
            IntStream.range(0, keyPlaces.length)
                .mapToObj(part -> keyIs(keyPlaces[part], literal(key.text(part))))
                .collect(joining(" AND ")));
    return row == null ? removal : removal + "; " + change(null, row);
  }

  /** In a form that can use the key's index. */
  String keyIs(int place, String value) {
    String type = table.columns().get(place).type();
    if (type.indexOf('.') < 0) {
      return column(place) + " = " + value;
    }
    Matcher extension = EXTENSION_TYPE.matcher(type);
    if (extension.matches()) {
      return "%s OPERATOR(%s.=) %s".formatted(column(place), extension.group(1), value);
    }
    // A domain over an enum has no operator, and a composite literal no type. CASE gives both sides
    // the base type, and the planner takes it out again.
    return "CASE WHEN true THEN %1$s END = CASE WHEN true THEN %2$s ELSE %1$s END"
        .formatted(column(place), value);
  }

  /** The column as its type's output function writes it, or NULL. */
  String text(int place) {
    return Sql.textOf(column(place));
  }

  /** Whether {@link #keyIs} leaves nothing of the column to compare. */
  boolean isExactKey(int place) {
    TableVersion.Column column = table.columns().get(place);
    return column.equality() == Equality.EXACT && table.key().contains(column.name());
  }

  private String where(Row row) {
    List<String> tests = new ArrayList<>();
    for (int place : table.keyPlaces()) {
      tests.add(keyIs(place, literal(row.text(place))));
    }
    places()
        .filter(place -> !isExactKey(place))
        .forEach(place -> tests.add(holds(place, row.text(place))));
    String all = tests.isEmpty() ? "true" : String.join(" AND ", tests);
    return table.isBag()
        ? "t.ctid = (SELECT t.ctid FROM ONLY " + name + " t WHERE " + all + " LIMIT 1 FOR UPDATE)"
        : all;
  }

  private String holds(int place, @Nullable String value) {
    String type = table.columns().get(place).type();
    if (value == null) {
      // IS NULL is also true of a composite value whose fields are.
      return type.indexOf('.') < 0
          ? column(place) + " IS NULL"
          : "num_nulls(" + column(place) + ") = 1";
    }
    if (EXACT_TYPES.contains(type)) {
      return column(place) + " = " + literal(value);
    }
    if (TEXT_TYPE.matcher(type).matches()) {
      return column(place) + " = " + literal(value) + " COLLATE \"C\"";
    }
    return value.isEmpty()
        ? text(place) + " = ''"
        : "format('%s', " + column(place) + ") = " + literal(value) + " COLLATE \"C\"";
  }
}
