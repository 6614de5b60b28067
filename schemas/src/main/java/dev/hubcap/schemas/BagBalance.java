package dev.hubcap.schemas;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of changes to a table with no key. A removal cancels only an earlier addition: two
 * nodes may delete the same row, and the delete that misses must not take a later one.
 */
public final class BagBalance {
  private final Map<Row, Integer> added = new LinkedHashMap<>();
  private final Map<Row, Integer> removed = new LinkedHashMap<>();

  /** An update removes one row and adds one. */
  public void add(@Nullable Row before, @Nullable Row after) {
    if (before != null && !takeAddition(before)) {
      removed.merge(before, 1, Integer::sum);
    }
    if (after != null) {
      added.merge(after, 1, Integer::sum);
    }
  }

  /** How many copies of each row must go, before any is added. */
  public Map<Row, Integer> removals() {
    return Collections.unmodifiableMap(removed);
  }

  public List<Row> additions() {
    return added.entrySet().stream()
        .flatMap(entry -> Collections.nCopies(entry.getValue(), entry.getKey()).stream())
        .toList();
  }

  /** Strikes off one copy, and tells whether there was one. */
  public boolean takeRemoval(Row row) {
    return take(removed, row);
  }

  /** As {@link #takeRemoval}. */
  public boolean takeAddition(Row row) {
    return take(added, row);
  }

  private static boolean take(Map<Row, Integer> copies, Row row) {
    boolean present = copies.containsKey(row);
    copies.computeIfPresent(row, (same, count) -> count == 1 ? null : count - 1);
    return present;
  }
}
