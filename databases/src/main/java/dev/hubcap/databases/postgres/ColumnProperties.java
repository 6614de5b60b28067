package dev.hubcap.databases.postgres;

import dev.hubcap.databases.postgres.TableDescription.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives columns the defaults, NOT NULL and sequences that one step did, as far as they lack them.
 */
final class ColumnProperties {
  private final StepTarget runner;
  private final DefinitionStep step;
  private final TableDescription table;

  /** A column as it is to be, as the origin had it, and as this node has it. */
  private record Trio(Column wanted, @Nullable Column was, Column ours) {
    boolean changes(Function<Column, @Nullable Object> property) {
      Object value = property.apply(wanted);
      return !Objects.equals(value, property.apply(ours))
          && (was == null || !Objects.equals(value, property.apply(was)));
    }

    String alter() {
      return DdlText.alterColumn(wanted);
    }
  }

  ColumnProperties(StepTarget runner, DefinitionStep step) {
    this.runner = runner;
    this.step = step;
    this.table = step.table();
  }

  private List<Trio> columns() {
    TableDescription here = runner.here(step);
    return table.columns().stream()
        .flatMap(
            wanted ->
                here
                    .column(wanted.name())
                    .map(ours -> new Trio(wanted, step.earlier(wanted).orElse(null), ours))
                    .stream())
        .toList();
  }

  void setDefaults() {
    List<String> identities = new ArrayList<>();
    List<String> defaults = new ArrayList<>();
    for (Trio column : columns()) {
      if (column.wanted().identity() == null && column.changes(Column::identity)) {
        identities.add(column.alter() + " DROP IDENTITY");
      }
      if (column.changes(Column::defaultValue) && column.ours().generated() == null) {
        requireNoOtherDefault(column);
        String value = column.wanted().defaultValue();
        defaults.add(column.alter() + (value == null ? " DROP DEFAULT" : " SET DEFAULT " + value));
      }
    }
    runner.run(step, DdlText.alter(table, true, identities));
    runner.run(step, DdlText.alter(table, false, defaults));
  }

  /** Otherwise the two nodes would swap their defaults. */
  private void requireNoOtherDefault(Trio column) {
    String ours = column.ours().defaultValue();
    if (column.was() != null
        && ours != null
        && !DeparsedSql.same(ours, column.was().defaultValue())
        && !DeparsedSql.same(ours, column.wanted().defaultValue())) {
      throw runner.clash(
          step,
          "has given its column %s another default".formatted(column.wanted().name()),
          "drop that default");
    }
  }

  void setNotNull(boolean namesNotNull) {
    List<String> set = new ArrayList<>();
    List<String> dropped = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    for (Trio column : columns()) {
      Column wanted = column.wanted();
      if (column.changes(Column::notNull) && wanted.notNull()) {
        fillStragglers(wanted);
        set.add(DdlText.setNotNull(wanted, namesNotNull));
      } else if (column.changes(Column::notNull)) {
        dropped.add(column.alter() + " DROP NOT NULL");
      } else if (column.was() != null
          && column.was().notNullName() != null
          && column.changes(Column::notNullName)
          && wanted.notNullName() != null
          && column.ours().notNullName() != null) {
        statements.add(
            "ALTER TABLE %s RENAME CONSTRAINT %s TO %s"
                .formatted(
                    table.sqlName(),
                    Sql.name(column.ours().notNullName()),
                    Sql.name(wanted.notNullName())));
      }
    }
    statements.addAll(DdlText.remove(table, dropped));
    statements.addAll(DdlText.alter(table, true, set));
    runner.run(step, statements);
  }

  /** Where each row got its own value, those that the origin did not have got none. */
  private void fillStragglers(Column column) {
    if (step.fills().containsKey(column.name())
        && step.fills().get(column.name()) == null
        && column.defaultValue() != null) {
      runner.write(
          step,
          "UPDATE %s SET %2$s = DEFAULT WHERE num_nulls(%2$s) = 1"
              .formatted(table.sqlName(), Sql.name(column.name())));
    }
  }

  /** For new columns. A later OWNED BY travels with the sequence. */
  void ownSequences() {
    List<String> statements = new ArrayList<>();
    for (Trio column : columns()) {
      String sequence = column.wanted().sequence();
      if (sequence != null
          && column.wanted().identity() == null
          && column.was() == null
          && column.ours().sequence() == null
          && table.requires().stream().anyMatch(needed -> needed.name().equals(sequence))) {
        statements.add(
            "ALTER SEQUENCE %s OWNED BY %s.%s"
                .formatted(sequence, table.sqlName(), Sql.name(column.wanted().name())));
      }
    }
    runner.run(step, statements);
  }

  /** An identity needs NOT NULL first. */
  void setIdentities() {
    List<String> statements = new ArrayList<>();
    for (Trio column : columns()) {
      String identity = column.wanted().identity();
      if (identity != null && column.changes(Column::identity)) {
        statements.addAll(setIdentity(column, identity));
      }
    }
    runner.run(step, statements);
  }

  /** The identity reads {@code GENERATED kind AS IDENTITY (options)}. */
  private List<String> setIdentity(Trio column, String identity) {
    String kind = identity.substring(0, identity.indexOf(" AS IDENTITY"));
    String options = identity.substring(identity.indexOf('(') + 1, identity.length() - 1);
    String ours = column.ours().identity();
    if (ours == null) {
      return DdlText.alter(
          table,
          true,
          List.of(
              "%s ADD %s AS IDENTITY (SEQUENCE NAME %s %s)"
                  .formatted(column.alter(), kind, column.wanted().sequence(), options)));
    }
    List<String> statements = new ArrayList<>();
    if (!ours.startsWith(kind)) {
      statements.addAll(DdlText.alter(table, true, List.of(column.alter() + " SET " + kind)));
    }
    if (!ours.endsWith("(" + options + ")")) {
      statements.add("ALTER SEQUENCE " + column.ours().sequence() + " " + options);
    }
    return statements;
  }
}
