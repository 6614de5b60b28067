package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.RouterState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The rows with changes in flight. They live on disk, and the heap holds only those of the current
 * step. Each step also leaves a list of the keys that it touched; forgetting and sweeps go through
 * those lists in order, and so never scan the disk.
 */
final class Window {
  private static final int KEYS_PER_LIST = 4096;
  private static final long MOST_TOUCHED_BYTES = 16L * 1024 * 1024;

  private final LargeValues disk;
  private final Dictionary dictionary;
  private final Map<Integer, RoutedTable> tables = new HashMap<>();
  private final Map<TableVersion, RoutedTable> made = new HashMap<>();
  private final Map<String, Truncations> truncations = new HashMap<>();
  private final Map<WindowKey, WindowEntry> touched = new LinkedHashMap<>();
  private long firstList;
  private long endList;
  private long rows;
  private long touchedBytes;
  private long firstListScn = -1;

  Window(Disk disk, Dictionary dictionary, RouterState.WindowState state) {
    this.disk = new LargeValues(disk);
    this.dictionary = dictionary;
    this.firstList = state.firstList();
    this.endList = state.endList();
    this.rows = state.rows();
  }

  RouterState.WindowState state() {
    return new RouterState.WindowState(firstList, endList, rows);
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
    if (entry != null) {
      return entry;
    }
    byte[] stored = disk.get(windowKey.bytes());
    return stored == null ? null : WindowEncoding.decodeEntry(windowKey, stored, this::table);
  }

  /** The entry is written, with any change made to it until then, at the next {@link #save}. */
  void touch(WindowEntry entry) {
    if (touched.put(entry.windowKey, entry) == null) {
      touchedBytes += entry.storedBytes;
    }
  }

  /** A report or a list holds only keys, so a small one can stand for many large rows. */
  void saveIfLarge(long scn) {
    if (touchedBytes > MOST_TOUCHED_BYTES) {
      save(scn);
    }
  }

  /** Writes what was touched. Nothing later than the SCN has been sent about it. */
  void save(long scn) {
    List<WindowKey> keys = new ArrayList<>();
    for (WindowEntry entry : touched.values()) {
      entry.list = endList;
      rows += entry.storedBytes == 0 ? 1 : 0;
      disk.put(entry.windowKey.bytes(), WindowEncoding.encode(entry), entry.storedBytes);
      keys.add(entry.windowKey);
      if (keys.size() == KEYS_PER_LIST) {
        saveList(scn, keys);
      }
    }
    if (!keys.isEmpty()) {
      saveList(scn, keys);
    }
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
    disk.put(table.truncationsKey(), WindowEncoding.encode(64, all::write), 0);
  }

  /** The SCN that every marker must pass before the oldest list can go; empty if there is none. */
  OptionalLong oldestScn() {
    if (firstList == endList) {
      return OptionalLong.empty();
    }
    if (firstListScn < 0) {
      firstListScn = list(firstList).scn();
    }
    return OptionalLong.of(firstListScn);
  }

  /**
   * Drops the oldest list, and the entries that no later one names. One that stays because it is
   * parked comes onto a list again when it is let go. Returns the bytes that were read.
   */
  long forgetOldest(boolean keepParked) {
    byte[] listKey = listKey(firstList);
    byte[] list = requireNonNull(disk.get(listKey));
    long bytes = list.length;
    for (WindowKey key : WindowEncoding.decodeList(list).keys()) {
      byte[] entry = disk.get(key.bytes());
      if (entry != null && WindowEncoding.isLastOnList(entry, firstList, keepParked)) {
        disk.put(key.bytes(), null, entry.length);
        bytes += entry.length;
        rows--;
      }
    }
    disk.put(listKey, null, list.length);
    firstList++;
    firstListScn = -1;
    return bytes;
  }

  WindowEncoding.KeyList list(long number) {
    return WindowEncoding.decodeList(requireNonNull(disk.get(listKey(number))));
  }

  private void saveList(long scn, List<WindowKey> keys) {
    disk.put(listKey(endList++), WindowEncoding.encode(new WindowEncoding.KeyList(scn, keys)), 0);
    keys.clear();
  }

  private static byte[] listKey(long number) {
    return ByteBuffer.allocate(1 + Long.BYTES).put((byte) 'L').putLong(number).array();
  }
}
