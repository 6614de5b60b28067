package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.postgres.TableDescription.Column;
import dev.hubcap.databases.postgres.TableDescription.Part;
import dev.hubcap.databases.postgres.TableDescription.Setting;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the statements that make a table, and that give it columns, parents and settings. */
final class DdlText {
  private DdlText() {}

  /** The bare table. */
  static String create(TableDescription table) {
    String parents = table.parents().stream().map(Sql::name).collect(joining(", "));
    if (table.partitionBound() != null) {
      return createAs(table, "PARTITION OF " + parents + " " + table.partitionBound());
    }
    return createAs(
        table,
        parents.isEmpty()
            ? columnList(table.columns().stream())
            : columnList(table.columns().stream().filter(Column::local))
                + " INHERITS ("
                + parents
                + ")");
  }

  /** A partition with its own order of columns. It must have its parent's checks to be attached. */
  static List<String> createAndAttach(TableDescription table, boolean namesNotNull) {
    List<String> statements =
        new ArrayList<>(List.of(createAs(table, columnList(table.columns().stream()))));
    statements.addAll(
        alter(
            table,
            true,
            table.columns().stream()
                .filter(Column::notNull)
                .map(column -> setNotNull(column, namesNotNull))
                .toList()));
    table.constraints().stream()
        .filter(part -> part.inherited() && part.indexBody() == null)
        .forEach(part -> statements.add(add(table, part)));
    statements.add(link(table, table.parents().get(0)));
    return statements;
  }

  private static String createAs(TableDescription table, String body) {
    return "CREATE TABLE %s %s%s"
        .formatted(
            table.sqlName(),
            body,
            table.partitionBy() == null ? "" : " PARTITION BY " + table.partitionBy());
  }

  private static String columnList(Stream<Column> columns) {
    return columns.map(DdlText::bare).collect(joining(", ", "(", ")"));
  }

  /** Existing rows get the origin's fill. Only if it had no row is the default worked out here. */
  static String addColumn(
      TableDescription table, Column column, Map<String, @Nullable String> fills) {
    String fill =
        fills.containsKey(column.name())
            ? Sql.literal(fills.get(column.name()))
            : column.defaultValue();
    String alter = "ALTER TABLE " + table.sqlName();
    String sql = alter + " ADD COLUMN " + bare(column);
    if (fill == null || column.generated() != null) {
      return sql;
    }
    return "%s DEFAULT %s; %s %s DROP DEFAULT".formatted(sql, fill, alter, alterColumn(column));
  }

  /** One statement for all the changes, or none. */
  static List<String> alter(TableDescription table, boolean withChildren, List<String> changes) {
    return changes.isEmpty()
        ? List.of()
        : List.of(
            "ALTER TABLE %s%s %s"
                .formatted(
                    withChildren ? "" : "ONLY ", table.sqlName(), String.join(", ", changes)));
  }

  /**
   * A child that merely inherits may keep what its parent loses, and otherwise has its own step.
   */
  static List<String> remove(TableDescription table, List<String> changes) {
    return alter(table, !table.holdsRows(), changes);
  }

  static String alterColumn(Column column) {
    return "ALTER COLUMN " + Sql.name(column.name());
  }

  static String setNotNull(Column column, boolean namesNotNull) {
    return namesNotNull && column.notNullName() != null
        ? "ADD CONSTRAINT %s NOT NULL %s"
            .formatted(Sql.name(column.notNullName()), Sql.name(column.name()))
        : alterColumn(column) + " SET NOT NULL";
  }

  static String add(TableDescription table, Part part) {
    return part.isIndex()
        ? part.definition()
        : "ALTER TABLE %s ADD CONSTRAINT %s %s"
            .formatted(table.sqlName(), Sql.name(part.name()), part.definition());
  }

  /** With the foreign keys that need it, which the origin has dropped too. */
  static String drop(TableDescription table, Part part) {
    return part.isIndex()
        ? "DROP INDEX IF EXISTS %s CASCADE"
            .formatted(Sql.name(new TableName(table.schema(), part.name())))
        : remove(table, List.of("DROP CONSTRAINT IF EXISTS " + Sql.name(part.name()) + " CASCADE"))
            .get(0);
  }

  static String link(TableDescription table, TableName parent) {
    return table.partitionBound() == null
        ? "ALTER TABLE %s INHERIT %s".formatted(table.sqlName(), Sql.name(parent))
        : "ALTER TABLE %s ATTACH PARTITION %s %s"
            .formatted(Sql.name(parent), table.sqlName(), table.partitionBound());
  }

  static String unlink(TableDescription table, TableName parent) {
    return table.partitionBound() == null
        ? "ALTER TABLE %s NO INHERIT %s".formatted(table.sqlName(), Sql.name(parent))
        : "ALTER TABLE %s DETACH PARTITION %s".formatted(Sql.name(parent), table.sqlName());
  }

  /** Changes what the origin changed. A new table takes the origin's settings and no others. */
  static List<String> settings(
      TableDescription after, @Nullable TableDescription before, TableDescription here) {
    List<String> wanted = setters(after);
    List<String> earlier = setters(Objects.requireNonNullElse(before, here));
    List<String> present = setters(here);
    List<String> resets = after.settings().stream().map(Setting::reset).toList();
    return Stream.concat(
            here.settings().stream()
                .filter(
                    setting ->
                        earlier.contains(key(setting))
                            && !wanted.contains(key(setting))
                            && !resets.contains(setting.reset()))
                .map(Setting::reset),
            after.settings().stream()
                .filter(
                    setting ->
                        !earlier.contains(key(setting))
                            && !present.contains(key(setting))
                            && hasSubject(here, setting))
                .map(Setting::set))
        .toList();
  }

  private static List<String> setters(TableDescription table) {
    return table.settings().stream().map(DdlText::key).toList();
  }

  private static String key(Setting setting) {
    return DeparsedSql.canonical(setting.set());
  }

  static boolean hasSubject(TableDescription table, Setting setting) {
    return switch (setting.scope()) {
      case TABLE -> true;
      case COLUMN ->
          table.columns().stream().anyMatch(column -> column.name().equals(setting.subject()));
      case INDEX -> table.parts().anyMatch(part -> part.name().equals(setting.subject()));
    };
  }

  private static String bare(Column column) {
    return Sql.name(column.name())
        + " "
        + column.type()
        + column.collate()
        + (column.generated() == null
            ? ""
            : " GENERATED ALWAYS AS (" + column.generated() + ") STORED");
  }
}
