package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Optional;

/** Compares a table on two nodes without moving its rows, also before Hubcap is installed. */
final class TableContents {
  private TableContents() {}

  /** How a spoke's table stands to the hub's. */
  enum Match {
    ABSENT,
    EMPTY,
    EQUAL,
    OTHER_COLUMNS,
    OTHER_ROWS
  }

  private record Column(String name, String type, String generated, String tableKind) {}

  static Match compare(Session hub, Session spoke, TableName table) {
    if (!new Catalog(spoke).exists(table)) {
      return Match.ABSENT;
    }
    List<Column> columns = columns(hub, table);
    if (!columns.equals(columns(spoke, table))) {
      return Match.OTHER_COLUMNS;
    }
    if (!spoke.holds("EXISTS (SELECT FROM ONLY " + Sql.name(table) + ")")) {
      return Match.EMPTY;
    }
    return digest(hub, table, columns).equals(digest(spoke, table, columns))
        ? Match.EQUAL
        : Match.OTHER_ROWS;
  }

  /** What to tell the user where a spoke's table must not be touched; empty where it may. */
  static Optional<Problem> problem(String spoke, TableName table, Match match) {
    // Under a new name alone, it would keep the names that the copy's indexes and sequences need.
    String aside =
        "Keep it in another schema, and init copies the hub's: CREATE SCHEMA IF NOT EXISTS set_aside; ALTER TABLE %s SET SCHEMA set_aside;"
            .formatted(Sql.name(table));
    return switch (match) {
      case ABSENT, EMPTY, EQUAL -> Optional.empty();
      case OTHER_COLUMNS ->
          Optional.of(
              new Problem(
                  spoke,
                  "table "
                      + table
                      + " exists with other columns than the hub's, and is never overwritten",
                  aside));
      case OTHER_ROWS ->
          Optional.of(
              new Problem(
                  spoke,
                  "table "
                      + table
                      + " already has other rows than the hub's, and is never overwritten",
                  "Save its rows, empty it, and init copies the hub's: DELETE FROM ONLY %s;"
                      .formatted(Sql.name(table))));
    };
  }

  private static List<Column> columns(Session session, TableName table) {
    return session.query(
        "SELECT attname, format_type(atttypid, atttypmod), attgenerated, concat(relkind, relpersistence) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE c.oid = "
            + Catalog.OID_BY_NAME
            + " AND attnum > 0 AND NOT attisdropped ORDER BY attname",
        row -> new Column(row.getString(1), row.getString(2), row.getString(3), row.getString(4)),
        table.schema(),
        table.table());
  }

  /** A sum of hashes of the rows' text, so that order does not count and duplicates do. */
  private static List<String> digest(Session session, TableName table, List<Column> columns) {
    String row =
        columns.stream()
            .map(column -> "t." + Sql.name(column.name()))
            .collect(joining(", ", "ROW(", ")::text"));
    return session.texts(
        "SELECT concat(count(*), ' ', sum(('x' || left(encode(sha256(convert_to(%s, 'UTF8')), 'hex'), 16))::bit(64)::bigint)) FROM ONLY %s t"
            .formatted(row, Sql.name(table)));
  }
}
