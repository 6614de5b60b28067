package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition, as {@code hubcap.describe} gives it. Types, expressions and the names of
 * other objects are SQL that the server wrote, and so are quoted already.
 *
 * @param id the same on every node and under every name, as is that of each column
 * @param droppedColumns the ids of columns that have gone everywhere
 * @param equality of each column of the key
 */
record TableDescription(
    String id,
    String schema,
    String name,
    String owner,
    List<Column> columns,
    List<String> droppedColumns,
    Map<String, Equality> equality,
    @Nullable String partitionBy,
    @Nullable String partitionBound,
    List<String> parents,
    List<Part> constraints,
    List<Part> indexes,
    List<Requirement> requires) {

  /**
   * A column.
   *
   * @param local false if it only comes from a parent
   * @param sequence the one that the column owns, as a serial or identity column does
   */
  record Column(
      String id,
      int number,
      String name,
      String type,
      String collate,
      boolean notNull,
      boolean local,
      @Nullable String defaultValue,
      @Nullable String generated,
      @Nullable String identity,
      @Nullable String sequence) {}

  /** A constraint or an index. */
  record Part(String name, String definition) {
    boolean isForeignKey() {
      return definition.startsWith("FOREIGN KEY");
    }
  }

  /** Something that must exist before the table can, with the statement that makes it. */
  record Requirement(Kind kind, String name, String owner, String statement) {}

  enum Kind {
    SCHEMA,
    EXTENSION,
    TYPE,
    SEQUENCE,
    FUNCTION,
    COLLATION
  }

  TableName tableName() {
    return new TableName(schema, name);
  }

  String sqlName() {
    return Sql.name(tableName());
  }

  boolean holdsRows() {
    return partitionBy == null;
  }

  Optional<Column> column(String columnName) {
    return columns.stream().filter(column -> column.name().equals(columnName)).findFirst();
  }

  Optional<Column> columnById(String columnId) {
    return columns.stream().filter(column -> column.id().equals(columnId)).findFirst();
  }

  /** The sequences that it owns or draws from. A name may come twice. */
  Stream<String> sequences() {
    return Stream.concat(
        columns.stream().map(Column::sequence).filter(Objects::nonNull),
        requires.stream().filter(needed -> needed.kind() == Kind.SEQUENCE).map(Requirement::name));
  }

  /** The columns whose values travel. */
  List<String> storedColumns() {
    return columns.stream().filter(column -> column.generated() == null).map(Column::name).toList();
  }

  /** Whether rows of one table fit the other exactly, whatever the order of the columns. */
  boolean hasSameColumnsAs(TableDescription other) {
    return holdsRows() == other.holdsRows() && columnTypes().equals(other.columnTypes());
  }

  private Map<String, String> columnTypes() {
    return columns.stream()
        .collect(
            Collectors.toMap(Column::name, column -> column.type() + " " + column.generated()));
  }
}
