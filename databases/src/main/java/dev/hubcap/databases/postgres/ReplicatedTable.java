package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.schemas.TableName;
import java.time.Duration;
import java.util.List;

/**
 * A table that a node replicates.
 *
 * @param holder a table whose name its rows travel under: itself, or one of its partitions
 */
public record ReplicatedTable(TableName name, TableName holder) {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** A partitioned table comes once for each partition that holds rows. */
  public static List<ReplicatedTable> readAll(NodeAddress address, String purpose) {
    try (Session session = Session.open(address, purpose)) {
      session.expectAnswersWithin(PATIENCE);
      // Not pg_partition_tree, which would wait for the locks of a migration.
      return session.query(
          """
          WITH RECURSIVE family(top, member) AS (
            SELECT relid, relid FROM hubcap.replicated
            UNION ALL
            SELECT top, inhrelid FROM family JOIN pg_inherits ON inhparent = member
            JOIN pg_class ON oid = inhrelid AND relispartition)
          SELECT tn.nspname, t.relname, mn.nspname, m.relname FROM family
          JOIN pg_class t ON t.oid = top JOIN pg_namespace tn ON tn.oid = t.relnamespace
          JOIN pg_class m ON m.oid = member JOIN pg_namespace mn ON mn.oid = m.relnamespace
          WHERE m.relkind = 'r' ORDER BY 1, 2, 3, 4
          """,
          row ->
              new ReplicatedTable(
                  new TableName(row.getString(1), row.getString(2)),
                  new TableName(row.getString(3), row.getString(4))));
    }
  }
}
