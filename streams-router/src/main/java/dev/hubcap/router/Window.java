package dev.hubcap.router;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.RouterState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows with changes in flight. They live on disk, and the heap holds only those of the current
 * step.
 */
final class Window {

  private static final long MOST_TOUCHED_BYTES = 16L * 1024 * 1024;

  final Pages pages;

  private final Disk disk;
  private final Dictionary dictionary;
  private final Map<Integer, RoutedTable> tables = new HashMap<>();
  private final Map<TableVersion, RoutedTable> made = new HashMap<>();
  private final Map<String, Truncations> truncations = new HashMap<>();
  private final Map<WindowKey, WindowEntry> touched = new LinkedHashMap<>();
  private long touchedBytes;

  Window(Disk disk, Dictionary dictionary, RouterState.WindowState state) {
    this.disk = disk;
    this.dictionary = dictionary;
    this.pages = new Pages(disk, this::table, state);
  }

  RouterState.WindowState state() {
    return pages.state();
  }

  RoutedTable table(int id) {
    return tables.computeIfAbsent(id, unused -> new RoutedTable(id, dictionary.version(id)));
  }

  /** A version that the router has worked out. */
  RoutedTable table(TableVersion version) {
    return made.computeIfAbsent(version, unused -> table(dictionary.register(version)));
  }

  /**
   * A version with the columns of both. It begins with those of the second, unless it is the first.
   */
  RoutedTable covering(RoutedTable first, RoutedTable second) {
    if (first.id == second.id) {
      return first;
    }
    if (second.hasAllColumnsOf(first) && (second.id > first.id || second.width() > first.width())) {
      return second;
    }
    return first.hasAllColumnsOf(second)
        ? first
        : table(second.version.with(first.version.columns()));
  }

  /** The entry as it was last written, before any truncation since. */
  @Nullable WindowEntry find(WindowKey windowKey) {
    WindowEntry entry = touched.get(windowKey);
    return entry != null ? entry : pages.find(windowKey);
  }

  /** The entry is written, with any change made to it until then, at the next {@link #save}. */
  void touch(WindowEntry entry) {
    if (touched.put(entry.windowKey, entry) == null) {
      touchedBytes += entry.storedBytes;
    }
  }

  /** A report holds only keys, so a small one can stand for many large rows. */
  void saveIfLarge(long scn) {
    if (touchedBytes > MOST_TOUCHED_BYTES) {
      save(scn);
    }
  }

  /** Writes what was touched. Nothing later than the SCN has been sent about it. */
  void save(long scn) {
    pages.append(touched.values(), scn);
    touched.clear();
    touchedBytes = 0;
  }

  Truncations truncations(RoutedTable table) {
    return truncations.computeIfAbsent(
        table.version.id(),
        unused -> {
          byte[] stored = disk.get(table.truncationsKey());
          return stored == null
              ? Truncations.NONE
              : WindowEncoding.decode(stored, Truncations::read);
        });
  }

  void truncate(RoutedTable table, Stamp stamp, Member origin) {
    Truncations all = truncations(table).plus(stamp, origin);
    truncations.put(table.version.id(), all);
    disk.put(table.truncationsKey(), WindowEncoding.encode(all::write));
  }
}
