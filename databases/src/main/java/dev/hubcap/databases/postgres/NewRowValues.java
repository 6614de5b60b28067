package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.Row;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out what an INSERT would give the columns that it does not name. */
final class NewRowValues {
  // A partition's rows come through its root, which alone has the identity before PostgreSQL 17.
  private static final String DEFAULTS =
      """
      SELECT DISTINCT ON (attname) attname, format('(%s)::%s', expression, format_type(atttypid, atttypmod))
      FROM (SELECT ?::regclass AS rel) chosen
      JOIN pg_attribute ON attrelid IN (rel, pg_partition_root(rel)) JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
      coalesce(
        CASE WHEN attidentity <> '' THEN 'pg_catalog.nextval(' || quote_literal(pg_get_serial_sequence(attrelid::regclass::text, attname)) || ')' END,
        pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0)) expression
      WHERE attname = ANY (?::name[]) AND expression IS NOT NULL ORDER BY attname, attrelid = rel
      """;

  private NewRowValues() {}

  /** Returns so many whole rows, which are NULL but for the given columns. It runs as the owner. */
  static List<Row> of(Session session, TargetTable table, List<String> columns, int count) {
    Map<String, String> defaults = new LinkedHashMap<>();
    session
        .query(
            DEFAULTS,
            row -> Map.entry(row.getString(1), row.getString(2)),
            Sql.name(table.name()),
            columns.toArray(String[]::new))
        .forEach(found -> defaults.put(found.getKey(), found.getValue()));
    if (defaults.isEmpty()) {
      return Collections.nCopies(count, Row.ofText(new String[table.columns().size()]));
    }
    // In the table's order, as an INSERT evaluates them. OFFSET keeps each to once for a row.
    List<String> names = table.columns().stream().map(TargetTable.Column::name).toList();
    String values =
        names.stream()
            .filter(defaults::containsKey)
            .map(name -> defaults.get(name) + " AS " + Sql.name(name))
            .collect(joining(", "));
    return TableAccess.claimGuarded(session, table)
        .read(
            names.stream()
                .map(name -> defaults.containsKey(name) ? Sql.textOf("t", name) : "NULL")
                .toList(),
            list ->
                new TableStatement(
                    "SELECT %s FROM (SELECT %s FROM pg_catalog.generate_series(1, %d) OFFSET 0) t"
                        .formatted(list, values, count)));
  }
}
