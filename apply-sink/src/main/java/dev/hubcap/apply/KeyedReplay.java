package dev.hubcap.apply;

import dev.hubcap.databases.Miss;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compare-and-set for a run of changes to one keyed table. Each change is replayed in memory on the
 * row as it then stands, and each row is written once. Taking the first expected and the last new
 * value instead would hide what a change in between should have missed.
 */
final class KeyedReplay {
  private final int[] key;
  private final Map<Row, Row> found = new HashMap<>();
  private final Map<Row, @Nullable Row> current = new LinkedHashMap<>();
  private final List<Miss> misses = new ArrayList<>();

  /** Takes the rows that the table holds under {@link #keys}. */
  KeyedReplay(int[] key, List<Row> locked, List<Incoming> changes) {
    this.key = key;
    // By its own text, since the database also finds 1.0 when asked for 1.00.
    locked.forEach(row -> found.put(row.select(key), row));
    changes.forEach(this::replay);
  }

  static Set<Row> keys(int[] key, List<Incoming> changes) {
    Set<Row> keys = new LinkedHashSet<>();
    for (Incoming incoming : changes) {
      Stream.of(incoming.change().before(), incoming.change().after())
          .filter(Objects::nonNull)
          .forEach(row -> keys.add(row.select(key)));
    }
    return keys;
  }

  List<Miss> misses() {
    return misses;
  }

  TableWriter.Writes writes() {
    TableWriter.Writes writes =
        new TableWriter.Writes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    current.forEach(
        (rowKey, after) -> {
          Row before = found.get(rowKey);
          if (before == null && after != null) {
            writes.inserts().add(after);
          } else if (before != null && after == null) {
            writes.deletes().add(before);
          } else if (before != null && after != null && !before.equals(after)) {
            writes.updates().add(new TableWriter.Update(before, after));
          }
        });
    return writes;
  }

  private void replay(Incoming incoming) {
    Row before = incoming.change().before();
    Row after = incoming.change().after();
    Row oldKey = before == null ? null : before.select(key);
    Row newKey = after == null ? null : after.select(key);
    if (oldKey != null && oldKey.equals(newKey)) {
      compareAndSet(incoming, oldKey, before, after);
      return;
    }
    // A change of key is a delete and an insert.
    if (oldKey != null) {
      compareAndSet(incoming, oldKey, before, null);
    }
    if (newKey != null) {
      compareAndSet(incoming, newKey, null, after);
    }
  }

  private void compareAndSet(
      Incoming incoming, Row rowKey, @Nullable Row expected, @Nullable Row next) {
    Row row = current.containsKey(rowKey) ? current.get(rowKey) : found.get(rowKey);
    if (Objects.equals(row, expected)) {
      current.put(rowKey, next);
    } else if (row == null || expected == null || next == null) {
      misses.add(incoming.miss(expected, next, row));
    } else {
      current.put(
          rowKey,
          Row.build(
              row.size(), column -> (row.sameAt(column, expected) ? next : row).value(column)));
      // A column that already holds the new value clashes too: its writer may change it back.
      if (IntStream.range(0, row.size())
          .anyMatch(column -> !expected.sameAt(column, next) && !row.sameAt(column, expected))) {
        misses.add(incoming.miss(expected, next, row));
      }
    }
  }
}
