package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds a keyed table's rows. Each comes back under the key that was asked for. */
final class KeyLookup {
  private final Session session;
  private final TableVersion table;
  private final String query;

  KeyLookup(Session session, TableVersion table) {
    this.session = session;
    this.table = table;
    TargetTable target = TargetTable.read(session, table);
    this.query =
        "SELECT v.ordinal, %s FROM ONLY %s t, %s WHERE %s"
            .formatted(
                PrintText.array(table.columnNames()),
                Sql.name(table.name()),
                PrintText.keys(target),
                PrintText.keysMatch(target, table.key()));
  }

  static Object[] parameters(TableVersion table, Collection<Row> keys) {
    return RowStatements.arrays(keys, IntStream.range(0, table.key().size()).toArray());
  }

  Map<Row, Row> read(List<Row> keys) {
    return find(query, keys);
  }

  /** Also keeps the rows from changing until the transaction ends. */
  Map<Row, Row> lock(List<Row> keys) {
    return find(query + " FOR SHARE OF t", keys);
  }

  private Map<Row, Row> find(String sql, List<Row> keys) {
    Map<Row, Row> rows = new HashMap<>();
    session
        .query(
            sql,
            row ->
                Map.entry(
                    keys.get(row.getInt(1) - 1), Row.ofText((String[]) row.getArray(2).getArray())),
            parameters(table, keys))
        .forEach(found -> rows.put(found.getKey(), found.getValue()));
    return rows;
  }
}
