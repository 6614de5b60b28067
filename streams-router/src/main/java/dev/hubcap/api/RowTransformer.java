package dev.hubcap.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites some columns of a table's rows on their way into or out of a node. The class is public,
 * with a public constructor without parameters. It is asked about a row more than once, and must
 * always give the same answer. One thread at a time calls an instance.
 */
@FunctionalInterface
public interface RowTransformer {
  /**
   * Returns a value for each of the rule's {@code columns}; other entries are not looked at. Names
   * are the hub's, a value is the text that the database prints, and null is SQL's NULL.
   *
   * @param vars the node's {@code vars}, and its {@code name}
   */
  Map<String, @Nullable String> transform(
      String schema, String table, Map<String, @Nullable String> row, Map<String, Object> vars);
}
