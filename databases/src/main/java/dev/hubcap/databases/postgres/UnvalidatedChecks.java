package dev.hubcap.databases.postgres;

import java.util.List;
import java.util.Map;

/**
 * Sets a table's NOT VALID checks aside while DDL's values arrive. Old rows may break such a check,
 * and here, unlike at the origin, they are written again.
 */
final class UnvalidatedChecks {
  // A child's copy of the check may be valid, and have a comment of its own.
  private static final String CHECKS =
      """
      SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) || (
          SELECT string_agg(format(
            CASE WHEN k.convalidated THEN '; ALTER TABLE %1$s VALIDATE CONSTRAINT %2$I' ELSE '' END || '; COMMENT ON CONSTRAINT %2$I ON %1$s IS %3$L',
            k.conrelid::regclass, k.conname, obj_description(k.oid, 'pg_constraint')), '')
          FROM pg_constraint k
          WHERE k.conrelid IN (SELECT hubcap.family(ARRAY[c.conrelid])) AND k.conname = c.conname
            AND (k.oid = c.oid OR NOT (k.conislocal OR c.connoinherit)))
      FROM pg_constraint c WHERE conrelid = ?::regclass AND contype = 'c' AND NOT convalidated AND coninhcount = 0""";

  private final Session session;
  private final StepRunner runner;

  UnvalidatedChecks(Session session, StepRunner runner) {
    this.session = session;
    this.runner = runner;
  }

  /** Parents go first, and take their children's copies with them. */
  void setAside(DefinitionStep step) {
    if (step.action() != DefinitionStep.Action.RELOAD && step.fills().isEmpty()) {
      return;
    }
    for (Map.Entry<String, String> check :
        session.query(
            CHECKS, row -> Map.entry(row.getString(1), row.getString(2)), step.table().sqlName())) {
      runner.run(step, List.of(check.getKey()));
      session.update(
          "SELECT hubcap.leave_note('check ' || ?::regclass::oid, ?)",
          step.table().sqlName(),
          check.getValue());
    }
  }

  void restore(DefinitionStep step) {
    runner.runAsOwner(
        step,
        session.texts(
            "SELECT hubcap.take_notes('check ' || ?::regclass::oid)", step.table().sqlName()));
  }
}
