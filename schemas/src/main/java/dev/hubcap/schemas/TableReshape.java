package dev.hubcap.schemas;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a spoke's rule makes its tables differ from the hub's. Tables and columns are named as the
 * hub names them. Where several match a table, all hold.
 *
 * @param tables {@code schema.table}, split at the first dot. A star matches any run of characters
 * @param absent whether the spoke does not have the tables at all
 * @param partial whether the spoke may hold other rows than the hub, so that no foreign key can
 *     name the table there
 * @param schema the spoke's name for the schema, where it differs
 * @param table the spoke's name for the table, where it differs
 * @param addedColumns the SQL type of each column that only the spoke has. Its id is {@link
 *     #addedColumnId}
 * @param maskedColumns those whose values differ, so that the hub's constraints on them may not
 *     hold
 */
public record TableReshape(
    String tables,
    boolean absent,
    boolean partial,
    @Nullable String schema,
    @Nullable String table,
    Map<String, String> renamedColumns,
    List<String> droppedColumns,
    Map<String, String> addedColumns,
    List<String> maskedColumns) {

  public static String addedColumnId(String name) {
    return "+" + name;
  }
}
