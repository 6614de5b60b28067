package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.postgres.TableDescription.Column;
import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Map;

/**
 * Renames or moves a table, or renames a column. A node that has had the new name already ran the
 * same migration, and is further on in it.
 */
final class RenameReplay {
  private final Session session;
  private final Catalog catalog;
  private final StepRunner runner;
  private final Reshapes reshapes;

  RenameReplay(Session session, StepRunner runner, Reshapes reshapes) {
    this.session = session;
    this.catalog = new Catalog(session);
    this.runner = runner;
    this.reshapes = reshapes;
  }

  void replay(DefinitionStep step, TableDescription here) {
    TableName before = requireNonNull(step.before()).tableName();
    TableName after = step.table().tableName();
    for (Column now : step.table().columns()) {
      String from = reshapes.nameOf(before, step.earlier(now).orElse(now).name());
      String to = reshapes.nameOf(after, now.name());
      String ours = here.columnById(now.id()).map(Column::name).orElse(to);
      if (from.equals(to) || ours.equals(to)) {
        continue;
      }
      if (ours.equals(from)) {
        alter(
            step,
            here.tableName(),
            "RENAME COLUMN %s TO %s".formatted(Sql.name(from), Sql.name(to)));
      } else if (!catalog.everHad(
          here.id(), Map.of("columns", List.of(Map.of("id", now.id(), "name", to))))) {
        throw runner.clash(
            step,
            "has renamed its column %s to %s, and the origin to %s".formatted(from, ours, to),
            "rename it to " + to);
      }
    }
    move(step, here.tableName(), reshapes.nameOf(before), reshapes.nameOf(after));
  }

  private void move(DefinitionStep step, TableName ours, TableName from, TableName to) {
    if (from.equals(to) || ours.equals(to)) {
      return;
    }
    if (!ours.equals(from)) {
      if (catalog.everHad(step.table().id(), Map.of("schema", to.schema(), "name", to.table()))) {
        return;
      }
      throw runner.clash(
          step, "has been renamed from %s to %s".formatted(from, ours), "rename it to " + to);
    }
    if (!from.schema().equals(to.schema())) {
      BorrowedNames.provideSchema(session, to.schema(), from);
      alter(step, from, "SET SCHEMA " + Sql.name(to.schema()));
    }
    if (!from.table().equals(to.table())) {
      alter(step, new TableName(to.schema(), from.table()), "RENAME TO " + Sql.name(to.table()));
    }
  }

  /** The origin's role has no rights in a schema that only a rule names. */
  private void alter(DefinitionStep step, TableName table, String change) {
    TableName name = step.table().tableName();
    runner.runAs(
        runner.orSelf(reshapes.nameOf(name).schema().equals(name.schema()) ? step.role() : null),
        step,
        List.of("ALTER TABLE " + Sql.name(table) + " " + change));
  }
}
