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
    OTHER_KEY,
    OTHER_ROWS
  }

  private record Column(String name, String type, String generated, String tableKind) {}

  /** The index that Hubcap would go by, with the statements that make and drop it. */
  private record Key(List<String> columns, boolean primary, String make, String drop) {
    static final Key NONE = new Key(List.of(), false, "", "");

    String inWords() {
      return columns.isEmpty() ? "no key" : "the key (" + String.join(", ", columns) + ")";
    }
  }

  private static final String KEY =
      """
      SELECT names, contype = 'p',
        CASE WHEN contype = 'p' THEN '' ELSE format('ALTER TABLE %s %s; ', rel::regclass, not_null) END
          || CASE WHEN conname IS NULL THEN replace(pg_get_indexdef(index_id), ' ON ONLY ', ' ON ') || ';'
             ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s;', rel::regclass, conname, pg_get_constraintdef(c.oid)) END,
        CASE WHEN conname IS NULL THEN format('DROP INDEX %s;', index_id::regclass)
        ELSE format('ALTER TABLE %s DROP CONSTRAINT %I;', rel::regclass, conname) END
      FROM (
        SELECT rel, index_id, array_agg(name::text ORDER BY place) AS names,
          string_agg(format('ALTER %I SET NOT NULL', name), ', ' ORDER BY place) AS not_null
        FROM (SELECT @TABLE@ AS rel) chosen, LATERAL (@KEY_COLUMNS@) k(index_id, immediate, place, name)
        WHERE immediate GROUP BY rel, index_id) found
      LEFT JOIN pg_constraint c ON conrelid = rel AND conindid = index_id AND contype IN ('p', 'u')
      """
          .replace("@TABLE@", Catalog.OID_BY_NAME)
          .replace("@KEY_COLUMNS@", Scripts.keyColumns());

  static Match compare(Session hub, Session spoke, TableName table) {
    if (!new Catalog(spoke).exists(table)) {
      return Match.ABSENT;
    }
    List<Column> columns = columns(hub, table);
    if (!columns.equals(columns(spoke, table))) {
      return Match.OTHER_COLUMNS;
    }
    if (!key(hub, table).columns().equals(key(spoke, table).columns())) {
      return Match.OTHER_KEY;
    }
    if (!spoke.holds("EXISTS (SELECT FROM ONLY " + Sql.name(table) + ")")) {
      return Match.EMPTY;
    }
    return digest(hub, table, columns).equals(digest(spoke, table, columns))
        ? Match.EQUAL
        : Match.OTHER_ROWS;
  }

  /** What to tell the user where a spoke's table must not be touched; empty where it may. */
  static Optional<Problem> problem(Session hub, Session spoke, TableName table, Match match) {
    // Under a new name alone, it would keep the names that the copy's indexes and sequences need.
    String aside =
        "Keep it in another schema, and init copies the hub's: CREATE SCHEMA IF NOT EXISTS set_aside; ALTER TABLE %s SET SCHEMA set_aside;"
            .formatted(Sql.name(table));
    return switch (match) {
      case ABSENT, EMPTY, EQUAL -> Optional.empty();
      case OTHER_KEY ->
          Optional.of(otherKey(spoke.node(), table, key(hub, table), key(spoke, table)));
      case OTHER_COLUMNS ->
          Optional.of(
              new Problem(
                  spoke.node(),
                  "table "
                      + table
                      + " exists with other columns than the hub's, and is never overwritten",
                  aside));
      case OTHER_ROWS ->
          Optional.of(
              new Problem(
                  spoke.node(),
                  "table "
                      + table
                      + " already has other rows than the hub's, and is never overwritten",
                  "Save its rows, empty it, and init copies the hub's: DELETE FROM ONLY %s;"
                      .formatted(Sql.name(table))));
    };
  }

  private static Problem otherKey(String spoke, TableName table, Key wanted, Key found) {
    // A primary key outranks a unique one, which may then stay.
    String drop = wanted.primary() && !found.primary() ? "" : found.drop();
    return new Problem(
        spoke,
        "table %s has %s, and the hub's has %s".formatted(table, found.inWords(), wanted.inWords()),
        (drop + " " + wanted.make()).strip());
  }

  private static Key key(Session session, TableName table) {
    return session
        .first(
            KEY,
            row ->
                new Key(
                    List.of((String[]) row.getArray(1).getArray()),
                    row.getBoolean(2),
                    row.getString(3),
                    row.getString(4)),
            table.schema(),
            table.table())
        .orElse(Key.NONE);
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
