package dev.hubcap.cli.verify;

import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one comparison found. Counts are whole, and listings are cut short.
 *
 * @param rows how many the source holds in the tables that were compared
 * @param moving rows that never held still. They are not differences
 * @param altered tables that DDL changed under the comparison, so that it did not finish
 * @param parked how many transactions are parked, for the nodes that have any
 * @param unconfirmed why changes in flight could not be told from drift, if they could not
 */
public record Report(
    String source,
    List<String> nodes,
    int tables,
    long rows,
    List<Definition> definitions,
    List<Rows> differences,
    List<Moving> moving,
    List<Orphans> orphans,
    List<TableName> altered,
    Map<String, Long> parked,
    @Nullable String unconfirmed) {

  /** A part of a table, such as a column, whose SQL is null on a side that lacks it. */
  public record Definition(
      TableName table,
      String node,
      String part,
      @Nullable String atSource,
      @Nullable String atNode) {}

  /** How one node's rows of one table differ from the source's. */
  public record Rows(
      TableName table, String node, long missing, long extra, long changed, List<Listed> listed) {
    public long count() {
      return missing + extra + changed;
    }
  }

  /** A row that differs. A bag's row is its own key, and can have several copies. */
  public record Listed(
      String kind, Map<String, @Nullable String> key, long copies, List<Value> columns) {}

  public record Value(String column, @Nullable String atSource, @Nullable String atNode) {}

  public record Moving(
      TableName table, String node, long count, List<Map<String, @Nullable String>> listed) {}

  public record Orphans(
      TableName table,
      String node,
      String constraint,
      String parent,
      long count,
      List<Map<String, @Nullable String>> listed) {}

  public long differingRows() {
    return differences.stream().mapToLong(Rows::count).sum();
  }

  public boolean isClean() {
    return definitions.isEmpty() && differences.isEmpty() && orphans.isEmpty() && altered.isEmpty();
  }
}
