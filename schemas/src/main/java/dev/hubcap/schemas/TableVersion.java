package dev.hubcap.schemas;

import java.util.List;

/**
 * One entry of the dictionary: the columns that a table's rows carry, in their order. Generated
 * columns are left out, since each node computes them.
 *
 * @param key the columns that identify a row at every moment; empty for a bag
 */
public record TableVersion(TableName name, List<Column> columns, List<String> key) {
  /** A column, with its type as the origin's engine spells it. */
  public record Column(String name, String type, Equality equality) {
    public Column(String name, String type) {
      this(name, type, Equality.EXACT);
    }
  }

  public TableVersion {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  public boolean isBag() {
    return key.isEmpty();
  }

  /** Where the key's columns stand in a row. */
  public int[] keyPlaces() {
    return key.stream().mapToInt(columnNames()::indexOf).toArray();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
