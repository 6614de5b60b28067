package dev.hubcap.databases.postgres;

import java.util.List;
import java.util.stream.Stream;

/** The server checks a foreign key by a query, which forced row security would refuse. */
final class ForcedRowSecurity {
  private static final String FORCED =
      """
      WITH named AS (SELECT hubcap.family(ARRAY(SELECT to_regclass(unnest(?::text[]))::oid)) AS rel)
      SELECT oid::regclass::text FROM pg_class
      WHERE relrowsecurity AND relforcerowsecurity AND pg_has_role(relowner, 'USAGE')
        AND (SELECT NOT (rolsuper OR rolbypassrls) FROM pg_roles WHERE oid = hubcap.acting_role(?))
        AND oid IN (
          SELECT rel FROM named
          UNION SELECT hubcap.family(ARRAY[conrelid, confrelid]) FROM named JOIN pg_constraint ON contype = 'f' AND rel IN (conrelid, confrelid))
      ORDER BY oid""";

  private ForcedRowSecurity() {}

  /** Lifts it for the role's work, on these tables and those that foreign keys join them to. */
  static void lifted(Session session, String role, Stream<String> tables, Runnable work) {
    List<String> forced = session.texts(FORCED, tables.toArray(String[]::new), role);
    forced.forEach(
        table -> session.execute("ALTER TABLE ONLY " + table + " NO FORCE ROW LEVEL SECURITY"));
    work.run();
    forced.forEach(
        table -> session.execute("ALTER TABLE ONLY " + table + " FORCE ROW LEVEL SECURITY"));
  }
}
