package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.postgres.TableDescription.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Drops, retypes and adds columns as one step did, as far as this node has not. */
final class ColumnChanges {
  private final StepTarget runner;
  private final DefinitionStep step;
  private final TableDescription after;
  private final TableDescription before;

  ColumnChanges(StepTarget runner, DefinitionStep step) {
    this.runner = runner;
    this.step = step;
    this.after = step.table();
    this.before = requireNonNull(step.before());
  }

  /** Drops columns, and what a new type or converted values might not go with. */
  void remove() {
    TableDescription here = runner.here(step);
    List<String> changes = new ArrayList<>();
    for (Column was : before.columns()) {
      Column now = after.columnByNumber(was.number()).orElse(null);
      Column ours = here.columnById(was.id()).orElse(null);
      if (ours == null) {
        continue;
      }
      if (now == null) {
        // A generated column goes before those that it uses.
        changes.add(
            was.generated() == null ? changes.size() : 0,
            "DROP COLUMN IF EXISTS " + Sql.name(ours.name()) + (step.cascade() ? " CASCADE" : ""));
      } else if (isRetyped(was, now)
          && ours.defaultValue() != null
          && !Objects.equals(was.defaultValue(), now.defaultValue())) {
        changes.add(DdlText.alterColumn(ours) + " DROP DEFAULT");
      }
      if (now != null && step.action() == DefinitionStep.Action.RELOAD) {
        if (was.identity() != null && now.identity() == null && ours.identity() != null) {
          changes.add(DdlText.alterColumn(ours) + " DROP IDENTITY");
        }
        if (was.notNull() && !now.notNull() && ours.notNull()) {
          changes.add(DdlText.alterColumn(ours) + " DROP NOT NULL");
        }
      }
    }
    runner.run(step, DdlText.remove(after, changes));
  }

  void retype() {
    List<String> expressions = new ArrayList<>();
    List<String> types = new ArrayList<>();
    for (Column now : after.columns()) {
      Column was = step.earlier(now).orElse(null);
      Column ours = was == null ? null : ours(was, now).orElse(null);
      if (was == null || ours == null) {
        continue;
      }
      if (now.generated() == null && was.generated() != null && ours.generated() != null) {
        expressions.add(DdlText.alterColumn(ours) + " DROP EXPRESSION");
      } else if (now.generated() != null
          && !DeparsedSql.same(now.generated(), was.generated())
          && !DeparsedSql.same(now.generated(), ours.generated())) {
        expressions.add(DdlText.alterColumn(ours) + " SET EXPRESSION AS (" + now.generated() + ")");
      }
      if (isRetyped(was, now) && isRetyped(ours, now) && isDue(was, now, ours)) {
        // The table is empty for a reload, and there may be no cast.
        boolean anyCast = step.action() == DefinitionStep.Action.RELOAD && now.generated() == null;
        types.add(
            "%s TYPE %s%s%s"
                .formatted(
                    DdlText.alterColumn(ours),
                    now.type(),
                    now.collate(),
                    anyCast ? " USING NULL" : ""));
      }
    }
    // A new type spells the column's own expression anew, with no change to it.
    runner.run(
        step,
        DdlText.alter(
            after,
            true,
            expressions.stream()
                .filter(change -> types.isEmpty() || change.endsWith(" DROP EXPRESSION"))
                .toList()));
    runner.runChecking(step, DdlText.alter(after, true, types));
  }

  private Optional<Column> ours(Column was, Column now) {
    TableDescription here = runner.here(step);
    return here.columnById(was.id()).or(() -> here.columnById(now.id()));
  }

  /** False if this node ran the same migration, and is further on in it. */
  private boolean isDue(Column was, Column now, Column ours) {
    if (!isRetyped(ours, was)) {
      return true;
    }
    if (step.action() != DefinitionStep.Action.RELOAD && everHad(now)) {
      return false;
    }
    throw runner.clash(
        step,
        "has given its column %s the type %s, where the origin gave it %s"
            .formatted(now.name(), ours.type() + ours.collate(), now.type() + now.collate()),
        "give it that type");
  }

  private boolean everHad(Column column) {
    return runner.everHad(
        after.id(), Map.of("columns", List.of(Map.of("id", column.id(), "type", column.type()))));
  }

  private static boolean isRetyped(Column one, Column other) {
    return !DeparsedSql.same(one.type() + one.collate(), other.type() + other.collate());
  }

  /** Returns the columns that are new, or have a new id. */
  List<Column> add() {
    List<String> statements = new ArrayList<>();
    for (Column column : columns(column -> step.earlier(column).isEmpty())) {
      Column ours = runner.here(step).column(column.name()).orElse(null);
      if (ours == null) {
        statements.add(DdlText.addColumn(after, column, step.fills()));
      } else if (!DeparsedSql.same(ours.type(), column.type()) && !everHad(column)) {
        throw runner.clash(
            step,
            "already has a column %s, of type %s and not %s"
                .formatted(column.name(), ours.type(), column.type()),
            "drop that");
      } else if (column.local()) {
        requireSameFill(column);
      }
    }
    runner.run(step, statements);
    return columns(column -> before.columnById(column.id()).isEmpty());
  }

  private List<Column> columns(Predicate<Column> test) {
    return after.columns().stream().filter(test).toList();
  }

  /** Two nodes that add the same column at once may have worked out different values for it. */
  private void requireSameFill(Column column) {
    String fill = step.fills().get(column.name());
    if (fill != null
        && !runner.holds(
            step,
            "SELECT coalesce(bool_or(%s = %s), true) FROM %s t"
                .formatted(Sql.textOf("t", column.name()), Sql.literal(fill), after.sqlName()))) {
      throw runner.clash(
          step, "already has a column %s, with other values".formatted(column.name()), "drop that");
    }
  }
}
