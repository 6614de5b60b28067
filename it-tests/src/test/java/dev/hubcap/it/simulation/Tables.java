package dev.hubcap.it.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.List;

/** The tables that every simulated node has. */
final class Tables {
  static final int A = 1;
  static final int B = 2;

  /** The additive column. */
  static final int SUM = 3;

  /** No update changes this column, so only drift can. */
  static final int WITNESS = 4;

  static final SchemaRegistry REGISTRY = new MemorySchemaRegistry();
  static final Dictionary DICTIONARY = new Dictionary(REGISTRY, "simulation");
  static final int ITEM = keyed("item", Equality.EXACT);

  /** Its key is a number, which nodes may spell differently. */
  static final int PRICE = keyed("price", Equality.NUMBER);

  /** A bag. A transaction inserts a receipt as many times as the receipt says. */
  static final int RECEIPT =
      DICTIONARY.register(
          new TableVersion(
              new TableName("public", "receipt"),
              List.of(
                  new TableVersion.Column("text", "text"),
                  new TableVersion.Column("copies", "integer")),
              List.of()));

  static final List<Integer> KEYED = List.of(ITEM, PRICE);

  private Tables() {}

  /** A row of a keyed table, however its key is spelt. */
  record Key(int table, int id) {
    /** Takes a whole row or its key. */
    static Key of(int table, Row row) {
      return new Key(table, row.value(0)[0] - '0');
    }
  }

  static int idOf(TableName name) {
    return name.table().equals("item") ? ITEM : name.table().equals("price") ? PRICE : RECEIPT;
  }

  static Row with(Row row, int column, Object value) {
    return Row.build(
        row.size(), place -> place == column ? value.toString().getBytes(UTF_8) : row.value(place));
  }

  static int number(Row row, int column) {
    return Integer.parseInt(row.text(column));
  }

  private static int keyed(String name, Equality equality) {
    return DICTIONARY.register(
        new TableVersion(
            new TableName("public", name),
            List.of(
                new TableVersion.Column("id", "numeric", equality),
                new TableVersion.Column("a", "integer"),
                new TableVersion.Column("b", "integer"),
                new TableVersion.Column("sum", "integer"),
                new TableVersion.Column("witness", "text")),
            List.of("id")));
  }
}
