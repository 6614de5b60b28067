package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableName;

/** Writes and alters a table with no more rights than its owner has. */
final class OwnersWrites {
  private OwnersWrites() {}

  static String owner(Session session, TableName table) {
    return session
        .texts(
            "SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = " + Catalog.OID_BY_NAME,
            table.schema(),
            table.table())
        .get(0);
  }

  /** The role that stands for this one here, quoted. */
  static String actingRole(Session session, String role) {
    return session.texts("SELECT hubcap.acting_role(?)::regrole::text", role).get(0);
  }

  /** Row security that is forced on the owner is lifted meanwhile. */
  static void run(Session session, TableName table, String sql) {
    session.update(
        "SELECT hubcap.run_as(pg_get_userbyid(relowner), hubcap.path_of(relowner, relnamespace), ARRAY[?::text], NULL, false, oid) FROM pg_class WHERE oid = "
            + Catalog.OID_BY_NAME,
        sql,
        table.schema(),
        table.table());
  }
}
