package dev.hubcap.databases.postgres;

import static dev.hubcap.databases.postgres.ScriptText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.DefinitionStep.Action;
import dev.hubcap.databases.postgres.TableDescription.Column;
import dev.hubcap.databases.postgres.TableDescription.Requirement;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Writes one stage of a statement's steps on tables, for a database that has no Hubcap in it. The
 * order is that of {@link DdlReplay}, with {@link PresumedTables} in place of a catalog.
 */
final class TableScript {
  private final List<DefinitionStep> steps;
  private final PresumedTables presumed;
  private final boolean baseline;
  private final List<DdlStatement> statements = new ArrayList<>();

  private TableScript(List<DefinitionStep> steps, boolean baseline) {
    this.steps =
        steps.stream()
            .map(step -> isMadeAlone(step) ? step.map(PresumedTables::standingAlone) : step)
            .toList();
    this.presumed = new PresumedTables(this.steps);
    this.baseline = baseline;
  }

  /** A baseline takes an empty table that the database has already, as it is. */
  static List<DdlStatement> of(List<DefinitionStep> steps, boolean baseline) {
    TableScript script = new TableScript(steps, baseline);
    script.only(Action.RENAME).forEach(script::rename);
    script.changeColumns(script.only(Action.ALTER_COLUMNS, Action.RELOAD));
    script.only(Action.CREATE).forEach(script::create);
    script.finish(script.only(Action.FINISH));
    script.drop(script.only(Action.DROP));
    return script.statements;
  }

  private static boolean isMadeAlone(DefinitionStep step) {
    return step.before() == null
        && (step.table().partitionBound() != null || step.table().parents().isEmpty());
  }

  private List<DefinitionStep> only(Action... actions) {
    return steps.stream().filter(step -> List.of(actions).contains(step.action())).toList();
  }

  private void rename(DefinitionStep step) {
    TableName from = requireNonNull(step.before()).tableName();
    TableName to = step.table().tableName();
    for (Column now : step.table().columns()) {
      String was = step.earlier(now).orElse(now).name();
      if (!was.equals(now.name()) && !presumed.isChangedByParent(step, now)) {
        alter(step, from, "RENAME COLUMN " + Sql.name(was) + " TO " + Sql.name(now.name()));
      }
    }
    if (!from.schema().equals(to.schema())) {
      add(
          step,
          new DdlStatement("CREATE SCHEMA " + Sql.name(to.schema()))
              .excusing(DdlStatement.EXISTS)
              .asIncidental());
      alter(step, from, "SET SCHEMA " + Sql.name(to.schema()));
    }
    if (!from.table().equals(to.table())) {
      alter(step, new TableName(to.schema(), from.table()), "RENAME TO " + Sql.name(to.table()));
    }
  }

  private void alter(DefinitionStep step, TableName table, String change) {
    add(step, new DdlStatement("ALTER TABLE " + Sql.name(table) + " " + change));
  }

  private void changeColumns(List<DefinitionStep> due) {
    StepTarget untouched = new Writing(PresumedTables::untouched);
    StepTarget afterParents = new Writing(presumed::afterParents);
    due.forEach(this::provide);
    due.forEach(step -> new PartChanges(untouched, step).remove());
    due.forEach(step -> new ColumnChanges(untouched, step).remove());
    for (DefinitionStep step : due) {
      if (step.action() == Action.RELOAD) {
        help(step, "set_aside", "f");
        add(step, new DdlStatement("DELETE FROM ONLY " + step.table().sqlName()));
      }
    }
    due.forEach(step -> new ColumnChanges(afterParents, step).retype());
    due.forEach(step -> new ColumnChanges(afterParents, step).add());
    due.stream().filter(PresumedTables::isRewritten).forEach(step -> help(step, "set_aside", "c"));
  }

  private void create(DefinitionStep step) {
    TableDescription table = step.table();
    if (baseline) {
      help(step, "adopt", table.id());
    }
    provide(step);
    add(
        step,
        new DdlStatement(
            DdlText.create(
                isMadeAlone(step)
                    ? table.keeping(table.columns(), part -> true, List.of())
                    : table)));
    if (!table.ownedByHubcap() && !table.ownedBySuperuser()) {
      add(
          step,
          ObjectScript.handOver("TABLE " + table.sqlName(), table.owner(), "").asIncidental());
    }
  }

  private void finish(List<DefinitionStep> due) {
    StepTarget untouched = new Writing(PresumedTables::untouched);
    StepTarget filled =
        new Writing(
            step -> PresumedTables.filled(step, new PartChanges(untouched, step).remaining()));
    List<DefinitionStep> unopened =
        due.stream().filter(step -> !PresumedTables.wasOpened(step)).toList();
    unopened.forEach(this::provide);
    due.forEach(this::unlink);
    unopened.forEach(step -> new PartChanges(untouched, step).remove());
    for (DefinitionStep step : due) {
      ColumnProperties columns = new ColumnProperties(filled, step);
      columns.setDefaults();
      columns.setNotNull(false);
      columns.ownSequences();
      columns.setIdentities();
      step.positions()
          .forEach((sequence, next) -> statements.add(DdlStatement.advancing(sequence, next)));
    }
    List<DefinitionStep> rewritten = due.stream().filter(PresumedTables::isRewritten).toList();
    rewritten.forEach(step -> help(step, "put_back", "c"));
    List<DefinitionStep> childrenFirst = new ArrayList<>(due);
    Collections.reverse(childrenFirst);
    childrenFirst.forEach(step -> new PartChanges(filled, step).add(false));
    childrenFirst.forEach(this::link);
    rewritten.forEach(step -> help(step, "put_back", "f"));
    due.forEach(step -> new PartChanges(filled, step).add(true));
    due.forEach(
        step -> filled.run(step, DdlText.settings(step.table(), step.before(), settled(step))));
  }

  /** With every column and index that a setting can name, and the old settings. */
  private static TableDescription settled(DefinitionStep step) {
    return PresumedTables.filled(step, step.table().parts().toList());
  }

  private void unlink(DefinitionStep step) {
    TableDescription before = step.before();
    if (before != null) {
      before.parents().stream()
          .filter(parent -> !step.table().parents().contains(parent))
          .forEach(parent -> add(step, new DdlStatement(DdlText.unlink(before, parent))));
    }
  }

  private void link(DefinitionStep step) {
    TableDescription before = step.before();
    step.table().parents().stream()
        .filter(parent -> before == null ? isMadeAlone(step) : !before.parents().contains(parent))
        .forEach(parent -> add(step, new DdlStatement(DdlText.link(step.table(), parent))));
  }

  private void drop(List<DefinitionStep> due) {
    if (!due.isEmpty()) {
      statements.add(
          new DdlStatement(
              due.stream()
                  .map(step -> step.table().sqlName())
                  .collect(
                      joining(
                          ", ", "DROP TABLE IF EXISTS ", due.get(0).cascade() ? " CASCADE" : ""))));
    }
  }

  private void provide(DefinitionStep step) {
    TableDescription before = step.before();
    for (Requirement needed : step.table().requires()) {
      if (before == null
          || before.requires().stream().noneMatch(had -> had.name().equals(needed.name()))) {
        String make = needed.statement();
        if (needed.kind() == TableDescription.Kind.FUNCTION) {
          // One that is here keeps its body and its owner.
          make = make.replaceFirst("^CREATE OR REPLACE", "CREATE");
        }
        if (!needed.ownedByAdministrator() && needed.kind() != TableDescription.Kind.EXTENSION) {
          make +=
              ";\n"
                  + ObjectScript.handOver(needed.kind() + " " + needed.name(), needed.owner(), make)
                      .forScript();
        }
        add(step, new DdlStatement(make).excusing(DdlStatement.EXISTS).asIncidental());
      }
    }
  }

  /** Calls one of the procedures of script-redo.sql. */
  private void help(DefinitionStep step, String procedure, String argument) {
    statements.add(
        new DdlStatement(
                "CALL pg_temp.hubcap_%s(%s, %s)"
                    .formatted(procedure, literal(step.table().sqlName()), literal(argument)))
            .asIncidental());
  }

  private void add(DefinitionStep step, DdlStatement statement) {
    statements.add(
        baseline
            ? statement.onlyIf("NOT pg_temp.hubcap_adopted(" + literal(step.table().id()) + ")")
            : statement);
  }

  /** Collects what a node would run. */
  private final class Writing implements StepTarget {
    private final Function<DefinitionStep, TableDescription> tables;

    Writing(Function<DefinitionStep, TableDescription> tables) {
      this.tables = tables;
    }

    @Override
    public TableDescription here(DefinitionStep step) {
      return tables.apply(step);
    }

    @Override
    public void run(DefinitionStep step, List<String> due) {
      due.forEach(sql -> add(step, new DdlStatement(sql)));
    }

    /** Conflicts can leave orphans, which are part of what a baseline must rebuild. */
    @Override
    public void runChecking(DefinitionStep step, List<String> due) {
      run(
          step,
          baseline
              ? due.stream()
                  .map(sql -> "CALL pg_temp.hubcap_add_reference(" + literal(sql) + ")")
                  .toList()
              : due);
    }

    @Override
    public void write(DefinitionStep step, String statement) {
      add(step, new DdlStatement(statement).asIncidental());
    }

    @Override
    public boolean holds(DefinitionStep step, String query) {
      return true;
    }

    @Override
    public boolean everHad(String tableId, Map<String, ?> shapePart) {
      return false;
    }

    @Override
    public NodeException clash(DefinitionStep step, String found, String mend) {
      return NodeException.refused(
          "DDL on table %s cannot be written as a script, since the table %s. Begin from a later baseline."
              .formatted(step.table().tableName(), found));
    }
  }
}
