package dev.hubcap.schemas;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One entry of the dictionary: the columns that a table's rows carry, in their order. Generated
 * columns are left out, since each node computes them.
 *
 * @param id the same on every node and under every name, and never that of another table
 * @param key the names of the columns that identify a row at every moment; empty for a bag
 */
public record TableVersion(String id, TableName name, List<Column> columns, List<String> key) {
  /**
   * A column, with its type as the origin's engine spells it.
   *
   * @param id the same on every node and under every name, and never that of another of the table's
   *     columns
   */
  public record Column(String id, String name, String type, Equality equality) {
    /** A column that goes by its name. */
    public Column(String name, String type, Equality equality) {
      this(name, name, type, equality);
    }

    public Column(String name, String type) {
      this(name, type, Equality.EXACT);
    }
  }

  /** User-defined events travel as inserts into this table, which no node stores. */
  public static final TableVersion EVENTS =
      new TableVersion(
          new TableName("hubcap", "event"),
          List.of(new Column("type", "text"), new Column("payload", "text")),
          List.of());

  public TableVersion {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  /** A table that goes by its name. */
  public TableVersion(TableName name, List<Column> columns, List<String> key) {
    this(name.toString(), name, columns, key);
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

  public List<String> columnIds() {
    return columns.stream().map(Column::id).toList();
  }

  /** The same with fewer columns. The key must be among them. */
  public TableVersion keeping(Predicate<Column> kept) {
    return new TableVersion(id, name, columns.stream().filter(kept).toList(), key);
  }

  /** The same with those of the columns that it lacks, at its end. */
  public TableVersion with(List<Column> more) {
    List<String> ids = columnIds();
    return new TableVersion(
        id,
        name,
        Stream.concat(
                columns.stream(),
                more.stream().filter(column -> !ids.contains(column.id())).distinct())
            .toList(),
        key);
  }

  /** For each of the other version's columns, its place here, or -1. */
  public int[] placesOf(TableVersion other) {
    return other.columnIds().stream().mapToInt(columnIds()::indexOf).toArray();
  }
}
