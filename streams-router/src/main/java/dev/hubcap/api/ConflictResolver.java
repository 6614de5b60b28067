package dev.hubcap.api;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Settles the clashes of a table. The class is public, with a public constructor without
 * parameters. One thread calls it, and all replication waits meanwhile. After a crash it may be
 * asked about a clash again; only one answer ever takes effect.
 *
 * <p>A row maps each column's name to its value, as the text that the database prints; null is
 * SQL's NULL. An empty Optional is an absent row. The maps that are passed in cannot be changed.
 */
@FunctionalInterface
public interface ConflictResolver {
  /** Returns the row to keep, with every column and the same key, or nothing to delete it. */
  Optional<Map<String, @Nullable String>> resolve(Clash clash);

  /**
   * Two writes to one row, neither of which knew of the other.
   *
   * @param columns the columns that clash; all of them unless both writes are updates
   * @param before the row that the incoming write replaced at its node
   * @param existing the row agreed so far, with the latest of the writes that clash
   * @param merged what the rule {@code latest} would keep, as a start for the answer
   */
  record Clash(
      String schema,
      String table,
      Map<String, @Nullable String> key,
      Set<String> columns,
      Optional<Map<String, @Nullable String>> before,
      Version incoming,
      Version existing,
      Optional<Map<String, @Nullable String>> merged) {}

  /** A row, the node that wrote it, and the time of the commit by that node's clock. */
  record Version(Optional<Map<String, @Nullable String>> row, String node, Instant committedAt) {}
}
