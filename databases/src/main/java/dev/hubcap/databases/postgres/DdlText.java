package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.postgres.TableDescription.Column;
import dev.hubcap.databases.postgres.TableDescription.Part;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the statements that make a table, or bring it to a description. */
final class DdlText {
  private DdlText() {}

  /** The bare table. {@link #finish} and {@link #foreignKeys} add the rest. */
  static String create(TableDescription table) {
    StringBuilder sql = new StringBuilder("CREATE TABLE ").append(table.sqlName());
    if (table.partitionBound() != null) {
      sql.append(" PARTITION OF ")
          .append(table.parents().get(0))
          .append(' ')
          .append(table.partitionBound());
    } else {
      sql.append(
          table.columns().stream()
              .filter(Column::local)
              .map(DdlText::bare)
              .collect(joining(", ", " (", ")")));
      if (!table.parents().isEmpty()) {
        sql.append(" INHERITS (").append(String.join(", ", table.parents())).append(')');
      }
    }
    if (table.partitionBy() != null) {
      sql.append(" PARTITION BY ").append(table.partitionBy());
    }
    return sql.toString();
  }

  /** Existing rows get the origin's value. Only if it had no row is the default worked out here. */
  static String addColumn(
      TableDescription table, Column column, Map<String, @Nullable String> fills) {
    String fill =
        fills.containsKey(column.name())
            ? Sql.literal(fills.get(column.name()))
            : column.defaultValue();
    String sql = "ALTER TABLE " + table.sqlName() + " ADD COLUMN " + bare(column);
    if (fill == null || column.generated() != null) {
      return sql;
    }
    return sql + " DEFAULT " + fill + "; " + alterColumn(table, column, true) + " DROP DEFAULT";
  }

  /**
   * Does what the origin's statement did, as far as this node's table does not have it yet.
   *
   * @param before the origin's table before the statement; null if it is new
   * @param here this node's table as it is now
   */
  static List<String> finish(
      TableDescription after, @Nullable TableDescription before, TableDescription here) {
    List<String> statements = new ArrayList<>();
    List<Part> present = new ArrayList<>(here.constraints());
    if (before != null) {
      for (Part gone : without(before.constraints(), after.constraints())) {
        // Dropping a key to add it under its new name would take the foreign keys to it along.
        Optional<Part> renamed =
            added(after.constraints(), before.constraints(), present).stream()
                .filter(part -> part.definition().equals(gone.definition()))
                .findFirst();
        if (renamed.isPresent() && present.remove(gone)) {
          present.add(renamed.get());
          statements.add(
              "ALTER TABLE %s RENAME CONSTRAINT %s TO %s"
                  .formatted(
                      after.sqlName(), Sql.name(gone.name()), Sql.name(renamed.get().name())));
        } else if (!isValidated(gone, after)) {
          statements.add(
              "ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s%s"
                  .formatted(
                      after.sqlName(),
                      Sql.name(gone.name()),
                      gone.isForeignKey() ? "" : " CASCADE"));
        }
      }
      without(before.indexes(), after.indexes())
          .forEach(
              part ->
                  statements.add(
                      "DROP INDEX IF EXISTS "
                          + Sql.name(new TableName(after.schema(), part.name()))));
    }
    for (Column column : after.columns()) {
      Column was = before == null ? null : before.column(column.name()).orElse(null);
      here.column(column.name())
          .ifPresent(ours -> finishColumn(after, column, was, ours, statements));
    }
    for (Part part :
        added(after.constraints(), before == null ? List.of() : before.constraints(), present)) {
      if (!part.isForeignKey()) {
        statements.add(addConstraint(after, part, here));
      }
    }
    added(after.indexes(), before == null ? List.of() : before.indexes(), here.indexes())
        .forEach(part -> statements.add(part.definition()));
    return statements;
  }

  /** These come last, when every table has its keys. */
  static List<String> foreignKeys(
      TableDescription after, @Nullable TableDescription before, TableDescription here) {
    return added(
            after.constraints(),
            before == null ? List.of() : before.constraints(),
            here.constraints())
        .stream()
        .filter(Part::isForeignKey)
        .map(part -> addConstraint(after, part, here))
        .toList();
  }

  static String drop(List<TableName> tables, boolean cascade) {
    return tables.stream()
        .map(Sql::name)
        .collect(joining(", ", "DROP TABLE ", cascade ? " CASCADE" : ""));
  }

  private static void finishColumn(
      TableDescription table,
      Column column,
      @Nullable Column was,
      Column here,
      List<String> statements) {
    if (changes(Column::defaultValue, column, was, here)) {
      statements.add(
          alterColumn(table, column, false)
              + (column.defaultValue() == null
                  ? " DROP DEFAULT"
                  : " SET DEFAULT " + column.defaultValue()));
    }
    if (changes(Column::notNull, column, was, here)) {
      statements.add(
          alterColumn(table, column, true)
              + (column.notNull() ? " SET NOT NULL" : " DROP NOT NULL"));
    }
    if (column.sequence() == null
        || here.sequence() != null
        || (was != null && was.sequence() != null)) {
      return;
    }
    if (column.identity() != null) {
      String named =
          column
              .identity()
              .replace("IDENTITY (", "IDENTITY (SEQUENCE NAME " + column.sequence() + " ");
      statements.add(alterColumn(table, column, true) + " ADD " + named);
    } else if (table.requires().stream()
        .anyMatch(needed -> needed.name().equals(column.sequence()))) {
      statements.add(
          "ALTER SEQUENCE %s OWNED BY %s.%s"
              .formatted(column.sequence(), table.sqlName(), Sql.name(column.name())));
    }
  }

  private interface Property {
    @Nullable Object of(Column column);
  }

  private static boolean changes(
      Property property, Column wanted, @Nullable Column was, Column here) {
    Object value = property.of(wanted);
    return !Objects.equals(value, property.of(here))
        && (was == null || !Objects.equals(value, property.of(was)));
  }

  private static String alterColumn(TableDescription table, Column column, boolean withChildren) {
    return "ALTER TABLE %s%s ALTER COLUMN %s"
        .formatted(withChildren ? "" : "ONLY ", table.sqlName(), Sql.name(column.name()));
  }

  private static String addConstraint(TableDescription table, Part part, TableDescription here) {
    return here.constraints().contains(notValid(part))
        ? "ALTER TABLE %s VALIDATE CONSTRAINT %s".formatted(table.sqlName(), Sql.name(part.name()))
        : "ALTER TABLE %s ADD CONSTRAINT %s %s"
            .formatted(table.sqlName(), Sql.name(part.name()), part.definition());
  }

  private static boolean isValidated(Part old, TableDescription after) {
    return after.constraints().stream().anyMatch(part -> notValid(part).equals(old));
  }

  private static Part notValid(Part part) {
    return new Part(part.name(), part.definition() + " NOT VALID");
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

  private static List<Part> added(List<Part> after, List<Part> before, List<Part> here) {
    return without(without(after, before), here);
  }

  private static List<Part> without(List<Part> parts, List<Part> others) {
    return parts.stream().filter(part -> !others.contains(part)).toList();
  }
}
