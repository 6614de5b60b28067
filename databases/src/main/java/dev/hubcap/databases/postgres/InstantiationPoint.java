package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.records.Commit;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a snapshot of the hub held: the other nodes' transactions up to an SCN, and those of the
 * hub's own that it could see. Going by transaction ids needs no second slot, and no wait for
 * running transactions.
 *
 * @param hubPosition a position after the snapshot was taken. Nothing later was in it
 * @param hubSnapshot PostgreSQL's text for it, {@code xmin:xmax:running,running}
 */
record InstantiationPoint(long appliedScn, long hubPosition, String hubSnapshot) {
  /** Stands for every table, in the point of a node that has just joined. */
  static final TableName WHOLE_NODE = new TableName("", "");

  static Map<TableName, InstantiationPoint> readAll(Session session) {
    return session
        .query(
            "SELECT schema_name, table_name, applied_scn, hub_position, hub_snapshot::text FROM hubcap.instantiation",
            row ->
                Map.entry(
                    new TableName(row.getString(1), row.getString(2)),
                    new InstantiationPoint(row.getLong(3), row.getLong(4), row.getString(5))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void save(Session session, TableName table) {
    session.update(
        "DELETE FROM hubcap.instantiation WHERE schema_name = ? AND table_name = ?",
        table.schema(),
        table.table());
    session.update(
        "INSERT INTO hubcap.instantiation VALUES (?, ?, ?, ?, ?::pg_snapshot)",
        table.schema(),
        table.table(),
        appliedScn,
        hubPosition,
        hubSnapshot);
  }

  boolean held(boolean fromHub, long scn, Commit commit) {
    if (!fromHub) {
      return scn <= appliedScn;
    }
    if (commit.position() >= hubPosition) {
      return false;
    }
    // The log has the low 32 bits of an id, which compare around a circle.
    int id = (int) commit.transactionId();
    int[] ids =
        Pattern.compile("[:,]")
            .splitAsStream(hubSnapshot)
            .mapToInt(text -> (int) Long.parseLong(text))
            .toArray();
    return id - ids[1] < 0 && Arrays.stream(ids).skip(2).noneMatch(running -> running == id);
  }
}
