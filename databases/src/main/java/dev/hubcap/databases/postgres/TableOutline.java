package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.toSet;

import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What must be the same about a table on every node.
 *
 * @param parts each part's SQL, by a name such as {@code column price}
 */
public record TableOutline(
    TableVersion version, boolean holdsRows, SortedMap<String, String> parts) {

  static TableOutline of(TableDescription table, TableVersion version) {
    SortedMap<String, String> parts = new TreeMap<>();
    table.columns().forEach(column -> parts.put("column " + column.name(), sqlOf(column)));
    table.constraints().stream()
        .filter(part -> !part.inherited())
        .forEach(part -> parts.put("constraint " + part.name(), part.definition()));
    table.indexes().stream()
        .filter(part -> !part.inherited())
        .forEach(part -> parts.put("index " + part.name(), part.definition()));
    table.requires().stream()
        .filter(needed -> needed.kind() == TableDescription.Kind.TYPE)
        .forEach(type -> parts.put("type " + DeparsedSql.canonical(type.name()), type.statement()));
    putIfSet(parts, "partition key", table.partitionBy());
    putIfSet(parts, "partition bound", table.partitionBound());
    putIfSet(parts, "parents", table.parents().isEmpty() ? null : table.parents().toString());
    return new TableOutline(version, table.holdsRows(), parts);
  }

  /** Whether the two have the same part, though their servers may spell it differently. */
  public boolean agreesOn(String part, TableOutline other) {
    String here = parts.get(part);
    String there = other.parts.get(part);
    return here != null
        && there != null
        && DeparsedSql.canonical(here).equals(DeparsedSql.canonical(there));
  }

  /** Whether rows can be paired and compared: the same column names, and the same key. */
  public boolean linesUpWith(TableOutline other) {
    return holdsRows == other.holdsRows
        && Set.copyOf(version.columnNames()).equals(Set.copyOf(other.version.columnNames()))
        && keyTypes().equals(other.keyTypes());
  }

  /** The columns that tell rows apart. */
  public static List<String> identifying(TableVersion version) {
    return version.isBag() ? version.columnNames() : version.key();
  }

  private Set<Map.Entry<String, String>> keyTypes() {
    return version.columns().stream()
        .filter(column -> version.key().contains(column.name()))
        .map(column -> Map.entry(column.name(), DeparsedSql.canonical(column.type())))
        .collect(toSet());
  }

  private static String sqlOf(TableDescription.Column column) {
    StringBuilder sql = new StringBuilder(column.type()).append(column.collate());
    if (column.notNull()) {
      sql.append(" NOT NULL");
    }
    if (column.defaultValue() != null) {
      sql.append(" DEFAULT ").append(column.defaultValue());
    }
    if (column.generated() != null) {
      sql.append(" GENERATED ALWAYS AS (").append(column.generated()).append(')');
    }
    String identity = column.identity();
    if (identity != null) {
      // The sequence's options differ by node, so that their values do not collide.
      sql.append(' ').append(identity.replaceFirst(" \\(.*", ""));
    }
    return sql.toString();
  }

  private static void putIfSet(Map<String, String> parts, String name, @Nullable String sql) {
    if (sql != null) {
      parts.put(name, sql);
    }
  }
}
