package dev.hubcap.it.harness;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.postgres.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** SQL for tables that between them have every type, under names that try to be SQL. */
public final class RandomTables {
  private static final List<String> HOSTILE =
      List.of(
          "'",
          "\"",
          "\\",
          "\\'",
          "''; DROP TABLE t; --",
          "\n\\q\n",
          "\r\n",
          "$$",
          "$hubcap$",
          "$hubcap",
          ":USER",
          ":'DBNAME'",
          "`date`",
          "/*",
          "*/",
          "\n-- ",
          "%s",
          "%1$I",
          "?",
          "{a,b}",
          "(,)",
          " ",
          "\t",
          "\\.",
          "\\N",
          "NULL",
          "\u001b[2J",
          "\u202e",
          "\u00e9\u6f22\ud83d\ude00",
          "v",
          "t",
          "found",
          "now",
          "steps");

  /** Each type, and then its values. A type with none takes any text. */
  private static final List<String> TYPES =
      List.of(
          "text",
          "varchar(200)",
          "char(200)",
          "name",
          "@.citext",
          "text COLLATE @.blind",
          "smallint|-32768|0",
          "integer|2147483647|-1",
          "bigint|-9223372036854775808|1",
          "boolean|t|f",
          "oid|4294967295|0",
          "numeric|1.0|1.00|NaN|Infinity|1e-40",
          "numeric(6,2)|1|-0.01",
          "real|0.1|-0|0|NaN|3.4e38",
          "float8|5e-324|-Infinity|0.30000000000000004",
          "money|-1234.56|0",
          "\"char\"|a|",
          "bytea|\\x|\\x005c27",
          "bit(3)|101|000",
          "varbit||1100",
          "uuid|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
          "date|2026-01-02|0044-03-15 BC|infinity",
          "time|24:00|01:02:03.456789",
          "timetz|01:02+05:30|19:32Z",
          "timestamp(3)|2026-01-02 03:04:05.678|-infinity",
          "timestamptz|2026-01-02 03:04:05+09|1800-01-01Z",
          "interval|-1 day +02:00|1 mon|30 days|-1 year -2 mons",
          "interval minute to second|01:02.5",
          "json|{\"a\": 1,  \"a\": \"\\u00e9\\n\"}|null",
          "jsonb|{\"a\": 1.0}|{\"a\": 1.00}|\"\\\\\"",
          "jsonpath|$.a[*] ? (@ > 1)",
          "xml|<a b=\"'\">&amp;</a>|text<b/>|",
          "inet|10.0.0.1|::1/64",
          "cidr|10.0.0.0/8",
          "macaddr|08:00:2b:01:02:03",
          "macaddr8|08:00:2b:01:02:03:04:05",
          "pg_lsn|16/B374D848",
          "point|(0.1,-0)",
          "line|{1,2,3}",
          "lseg|[(0,0),(1,1)]",
          "box|(1,1),(0,0)|(2,2),(1,1)",
          "path|[(0,0),(1,1)]|((0,0),(1,1))",
          "polygon|((0,0),(1,1),(1,0))",
          "circle|<(0,0),1>|<(1,1),1>",
          "tsvector|'it''s':1A b|",
          "tsquery|a & !b",
          "int4range|empty|[1,)",
          "numrange|[1.0,2.00]",
          "tstzrange|[2026-01-02Z,)",
          "int4multirange|{}|{[1,2),[5,7)}",
          "int[]|{}|{{1,NULL},{3,4}}|[0:1]={1,2}",
          "text[]|{NULL,\"NULL\",\"\",\"a\\\\\\\"b\"}|{}",
          "regclass|pg_class|information_schema.tables",
          "regtype|integer",
          "tid|(1,2)",
          "@.mood|sad|it's",
          "@.mood[]|{sad,NULL}",
          "@.feeling|sad",
          "@.pair|(,)|(1,\"\")|(1,\"a\"\"b\")",
          "@.pair[]|{\"(,)\",NULL}",
          "@.short|abc|");

  /** Each kind of key, with SQL for its nth value. The first two are for tables with none. */
  private static final List<String> KEYS =
      List.of(
          "int|#% 3",
          "int UNIQUE DEFERRABLE|#",
          "int PRIMARY KEY|#",
          "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY|-#",
          "numeric PRIMARY KEY|# * 1.00",
          "@.citext PRIMARY KEY|'K''' || #",
          "char(9) PRIMARY KEY|#",
          "@.pair PRIMARY KEY|ROW(#, NULL)::@.pair",
          "@.short PRIMARY KEY|#",
          "int[] PRIMARY KEY|ARRAY[#]");

  private static final int ROWS = 24;

  private final String schema;
  private final Random random;
  private final List<Table> tables = new ArrayList<>();
  private int lastKey;

  private record Column(String name, String type, List<String> values) {}

  private record Table(String name, String keyType, String keyValue, List<Column> columns) {}

  public RandomTables(String schema, long seed) {
    this.schema = schema;
    this.random = new Random(seed);
    List<String> types = new ArrayList<>(TYPES);
    Collections.shuffle(types, random);
    for (String key : KEYS) {
      String[] parts = key.replace("@", schema).split("\\|", 2);
      tables.add(
          new Table(schema + "." + name(tables.size()), parts[0], parts[1], new ArrayList<>()));
    }
    // Twice round, so that a type meets two kinds of key.
    for (int next = 0; next < 2 * types.size(); next++) {
      List<String> parts = List.of(types.get(next % types.size()).split("\\|", -1));
      List<Column> columns = tables.get((next + next / types.size()) % tables.size()).columns();
      columns.add(
          new Column(
              name(columns.size()),
              parts.get(0).replace("@", schema),
              parts.subList(1, parts.size())));
    }
  }

  /** Takes the schema that has citext, or will. */
  public List<String> create(String citextSchema) {
    List<String> statements = new ArrayList<>();
    statements.add(
        """
        CREATE SCHEMA @; CREATE EXTENSION IF NOT EXISTS citext SCHEMA @; CREATE TYPE @.mood AS ENUM ('sad', 'it''s');
        CREATE DOMAIN @.feeling AS @.mood; CREATE TYPE @.pair AS (n int, s text); CREATE DOMAIN @.short AS varchar(5);
        CREATE COLLATION @.blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
        """
            .replace("@", schema));
    for (Table table : tables) {
      statements.add(
          "CREATE TABLE %s (k %s, v int GENERATED ALWAYS AS IDENTITY, g int GENERATED ALWAYS AS (v * 2) STORED, %s)"
              .formatted(
                  table.name(),
                  table.keyType(),
                  table.columns().stream()
                      .map(column -> column.name() + " " + column.type())
                      .collect(joining(", ")))
              .replace(schema + ".citext", citextSchema + ".citext"));
      statements.add(insert(table, ROWS));
    }
    return statements;
  }

  /** Transactions that change a few rows or many, which scripts spell differently. */
  public List<String> mutate(int transactions) {
    return IntStream.range(0, transactions)
        .mapToObj(
            number ->
                some(
                    1 + random.nextInt(4),
                    unused ->
                        change(
                            tables.get(
                                random.nextInt(3) > 0
                                    ? number % tables.size()
                                    : random.nextInt(tables.size()))),
                    "; "))
        .toList();
  }

  private String change(Table table) {
    int rows = random.nextBoolean() ? 1 + random.nextInt(2) : 10;
    String where = where(table, rows);
    Column column = pick(table.columns());
    return switch (random.nextInt(8)) {
      case 0, 1 -> insert(table, rows);
      case 2 -> "DELETE FROM " + table.name() + where;
      case 3 -> "UPDATE " + table.name() + " SET v = DEFAULT" + where;
      case 4 ->
          "UPDATE "
              + table.name()
              + " SET k = "
              + (table.keyType().contains("IDENTITY") ? "DEFAULT" : key(table))
              + where(table, 1);
      default -> "UPDATE " + table.name() + " SET " + column.name() + " = " + value(column) + where;
    };
  }

  private String where(Table table, int rows) {
    return " WHERE ctid IN (SELECT ctid FROM %s ORDER BY md5(ctid::text || %d) LIMIT %d)"
        .formatted(table.name(), random.nextInt(1000), rows);
  }

  private String insert(Table table, int rows) {
    return "INSERT INTO %s (k, v, %s) OVERRIDING SYSTEM VALUE VALUES %s"
        .formatted(
            table.name(),
            table.columns().stream().map(Column::name).collect(joining(", ")),
            some(rows, unused -> row(table), ", "));
  }

  /** Some rows are all NULL, so that a table with no key has equal ones. */
  private String row(Table table) {
    boolean blank = random.nextInt(4) == 0;
    return table.columns().stream()
        .map(column -> blank ? "NULL" : value(column))
        .collect(joining(", ", "(" + key(table) + ", 0, ", ")"));
  }

  private String key(Table table) {
    return table.keyValue().replace("#", Integer.toString(++lastKey));
  }

  private String value(Column column) {
    if (random.nextInt(5) == 0) {
      return "NULL";
    }
    String text = column.values().isEmpty() ? hostile(random.nextInt(4)) : pick(column.values());
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  private String name(int number) {
    return Sql.name(hostile(2) + number);
  }

  private String hostile(int pieces) {
    return some(pieces, unused -> pick(HOSTILE), "");
  }

  private static String some(int count, IntFunction<String> piece, String separator) {
    return IntStream.range(0, count).mapToObj(piece).collect(joining(separator));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
