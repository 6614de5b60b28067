package dev.hubcap.it.harness;

import java.util.ArrayList;
import java.util.List;

/** A schema's tables as lines of text, read from the catalog without Hubcap's own functions. */
public final class SchemaContents {
  private static final String TABLES =
      "WITH tables AS (SELECT oid, oid::regclass AS name, relpartbound FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = to_regnamespace('%s')) ";

  // NOT NULL is a constraint only from 18 on, and a partition has its parent's identity only from
  // 17 on.
  private static final String DEFINITIONS =
      """
      SELECT concat_ws(' ', name, pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid),
        ARRAY(SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = oid),
        (SELECT ARRAY[c.reloptions::text, t.reloptions::text] FROM pg_class c LEFT JOIN pg_class t ON t.oid = c.reltoastrelid WHERE c.oid = tables.oid)) FROM tables
      UNION ALL
      SELECT concat_ws(' ', name, rank() OVER (PARTITION BY attrelid ORDER BY attnum), attname, format_type(atttypid, atttypmod),
        attcollation::regcollation, attnotnull, attstorage, attcompression, nullif(attstattarget, -1), attoptions, attislocal, CASE WHEN relpartbound IS NULL THEN attidentity END, attgenerated,
        pg_get_expr(adbin, adrelid), CASE WHEN relpartbound IS NULL THEN pg_get_serial_sequence(name::text, attname) END)
      FROM tables JOIN pg_attribute ON attrelid = oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE attnum > 0 AND NOT attisdropped
      UNION ALL
      SELECT concat_ws(' ', name, CASE WHEN conparentid = 0 THEN conname END, pg_get_constraintdef(c.oid))
      FROM tables t JOIN pg_constraint c ON conrelid = t.oid WHERE contype <> 'n'
      UNION ALL
      SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid, indisclustered, (SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = indexrelid),
        ARRAY(SELECT attstattarget FROM pg_attribute WHERE attrelid = indexrelid AND attstattarget >= 0)) FROM tables JOIN pg_index ON indrelid = oid
      """;

  private SchemaContents() {}

  /** Definitions, then a digest of each table's exact text, and its first rows to read. */
  public static List<String> of(Node node, String schema) {
    String tables = TABLES.formatted(schema);
    List<String> lines = new ArrayList<>(node.query(tables + DEFINITIONS));
    List<String> queries =
        node.query(
            tables
                + """
                SELECT format($$SELECT concat_ws(' ', %1$L, count(*), sum(('x' || left(md5((r.*)::text), 15))::bit(60)::bigint)) FROM ONLY %1$s r
                  UNION ALL SELECT %1$L || left((r.*)::text, 9000) FROM ONLY %1$s r WHERE (SELECT count(*) FROM ONLY %1$s) < 20$$, name)
                FROM tables""");
    if (!queries.isEmpty()) {
      lines.addAll(node.query(String.join(" UNION ALL ", queries)));
    }
    return lines;
  }
}
