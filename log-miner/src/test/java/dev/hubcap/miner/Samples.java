package dev.hubcap.miner;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Tables and changes for tests. Transaction n commits n minutes after noon, unless told. */
public final class Samples {
  public static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  public static final TableVersion ORDERS = orders("orders", "price");
  public static final TableVersion SALES = orders("sales", "amount");
  public static final TableVersion LINES =
      new TableVersion(
          new TableName("stock", "lines"),
          List.of(
              new TableVersion.Column("code", "text"),
              new TableVersion.Column("n", "numeric", Equality.NUMBER),
              new TableVersion.Column("at", "timestamp with time zone"),
              new TableVersion.Column("Open", "boolean")),
          List.of("code", "n"));
  public static final List<TableVersion> DICTIONARY =
      List.of(ORDERS, SALES, LINES, TableVersion.EVENTS);

  private Samples() {}

  private static TableVersion orders(String name, String price) {
    return new TableVersion(
        "t1",
        new TableName("public", name),
        List.of(
            new TableVersion.Column("c1", "id", "bigint", Equality.EXACT),
            new TableVersion.Column("c2", price, "numeric(9,2)", Equality.EXACT),
            new TableVersion.Column("c3", "note", "text", Equality.EXACT)),
        List.of("id"));
  }

  public static long minute(long minutes) {
    return Transaction.micros(NOON.plusSeconds(60 * minutes));
  }

  public static Transaction transaction(long scn, long micros) {
    return new Transaction(
        scn, "s1", Tag.ofBit(0), null, new Commit((1L << 32) + 0xA0 + scn, 700 + scn, micros));
  }

  public static MinedChange at(long scn, Change change) {
    return at(scn, minute(scn), change);
  }

  public static MinedChange at(long scn, long micros, Change change) {
    return MinedChange.of(transaction(scn, micros), null, change, DICTIONARY::get);
  }

  public static Row order(long id, String price) {
    return Row.ofText(Long.toString(id), price, null);
  }

  public static Change insert(long id) {
    return new Change.RowChange(0, null, order(id, "1.00"));
  }

  /** Orders become sales, and their price an amount. */
  public static Change rename() {
    String table =
        """
        {"id": "t1", "schema": "public", "name": "%s", "columns": [{"id": "c2", "number": 2, "name": "%s"}]}""";
    String step =
        "{\"action\": \"RENAME\", \"table\": %s, \"before\": %s}"
            .formatted(table.formatted("sales", "amount"), table.formatted("orders", "price"));
    return new Change.Ddl("ALTER TABLE", List.of(new Change.DdlStep(1, false, step)));
  }

  public static Change conflict(long id) {
    return new Change.Conflict(
        0,
        Row.ofText(Long.toString(id)),
        "update/update",
        "latest",
        "s1",
        order(id, "1.00"),
        order(id, "-5.00"),
        "hub",
        order(id, "2.00"),
        order(id, "2.00"));
  }

  public static List<MinedChange> all(ChangeStream changes) {
    try (changes) {
      List<MinedChange> all = new ArrayList<>();
      changes.forEach(all::add);
      return all;
    }
  }

  public static List<Long> scns(ChangeStream changes) {
    return all(changes).stream().map(MinedChange::scn).toList();
  }
}
