package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.TableReshape;
import java.util.List;

/**
 * Empties tables whose values USING has converted, for the origin's rows to follow. The foreign
 * keys to them are gone meanwhile, and a table that comes back with fewer rows is refused.
 */
final class TableReload {
  private static final String REFERENCES =
      """
      SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        json_build_object('table', conrelid::bigint, 'name', conname, 'definition', pg_get_constraintdef(oid),
          'referenced', confrelid::bigint, 'comment', obj_description(oid, 'pg_constraint'))
      FROM pg_constraint WHERE confrelid = ?::regclass AND conparentid = 0""";

  private static final String RESTORATION =
      """
      WITH notes AS MATERIALIZED (SELECT hubcap.take_notes('reference')::json AS note)
      SELECT owner, format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
          oid::regclass, note ->> 'name', note ->> 'definition', note ->> 'comment'), note ->> 'referenced',
        oid::regclass::text, (note ->> 'referenced')::oid::regclass::text
      FROM notes JOIN pg_class ON oid = (note ->> 'table')::oid, pg_get_userbyid(relowner) owner""";

  private final Session session;
  private final StepRunner runner;

  private record Reference(String drop, String note) {}

  private record Restoration(
      String owner, String statements, long referenced, List<String> tables) {}

  TableReload(Session session, StepRunner runner) {
    this.session = session;
    this.runner = runner;
  }

  void empty(List<DefinitionStep> steps) {
    for (DefinitionStep step : steps) {
      for (Reference reference :
          session.query(
              REFERENCES,
              row -> new Reference(row.getString(1), row.getString(2)),
              step.table().sqlName())) {
        session.execute(reference.drop());
        session.update("SELECT hubcap.leave_note('reference', ?)", reference.note());
      }
    }
    for (DefinitionStep step : steps) {
      if (step.table().holdsRows()) {
        // Before counting, so that no row comes in between.
        session.execute("LOCK ONLY " + step.table().sqlName());
        long rows = count(step, "ONLY ");
        if (rows > 0
            && runner.here(step).columns().stream()
                .anyMatch(column -> column.id().startsWith(TableReshape.addedColumnId("")))) {
          throw refusal(
              step,
              "has columns of its own, whose values would be lost",
              "Save its rows and delete them");
        }
        session.update("SELECT hubcap.leave_note(?, ?)", subject(step), Long.toString(rows));
        runner.run(step, List.of("TRUNCATE ONLY " + step.table().sqlName()));
      }
    }
    for (DefinitionStep step : steps) {
      if (count(step, "") > 0) {
        throw refusal(
            step,
            "has rows in a partition or child that the origin lacked",
            "Save those and delete them");
      }
    }
  }

  /** Does nothing unless the statement that is ending began with {@link #empty}. */
  void requireRefilled(DefinitionStep step) {
    for (String before : session.texts("SELECT hubcap.take_notes(?)", subject(step))) {
      long lacking = Long.parseLong(before) - count(step, "ONLY ");
      if (lacking > 0) {
        throw refusal(
            step,
            "has %d more rows than the origin sent".formatted(lacking),
            "Save the rows that the origin lacks and delete them");
      }
    }
  }

  void restoreReferences() {
    for (Restoration reference :
        session.query(
            RESTORATION,
            row ->
                new Restoration(
                    row.getString(1),
                    row.getString(2),
                    row.getLong(3),
                    List.of(row.getString(4), row.getString(5))))) {
      session.update(
          "SELECT hubcap.lend(?, NULL, NULL, '{}', ARRAY[?::oid])",
          reference.owner(),
          reference.referenced());
      ForcedRowSecurity.lifted(
          session,
          reference.owner(),
          reference.tables().stream(),
          () -> new RoleRunner(session).execute(reference.owner(), reference.statements()));
      session.execute("SELECT hubcap.take_back()");
    }
  }

  private long count(DefinitionStep step, String only) {
    return Long.parseLong(
        runner.ask(step, "SELECT count(*) FROM " + only + step.table().sqlName()));
  }

  private String subject(DefinitionStep step) {
    return "rows " + session.number("SELECT ?::regclass::oid", step.table().sqlName());
  }

  private NodeException refusal(DefinitionStep step, String found, String mend) {
    return NodeException.refused(
        "A column of table %s was converted, so the origin's rows replace this node's. But at node %s the table %s. %s there under hubcap.tag_transaction, and retry."
            .formatted(step.table().tableName(), session.node(), found, mend));
  }
}
