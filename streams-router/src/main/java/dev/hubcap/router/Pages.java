package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.records.RouterState;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The window's entries on disk. Each step appends pages with those that it touched, and forgetting
 * drops the oldest page, so Kafka's changelog gets a record for hundreds of rows and not for each.
 * A row's latest page counts. A parked row that outlives its page moves to a key of its own.
 */
final class Pages {
  /** Small enough to read a whole one for a single row. */
  private static final int PAGE_BYTES = 32 * 1024;

  private static final int CACHED_PAGES = 256;
  private static final long ON_ITS_OWN = -2;

  private final LargeValues disk;
  private final IntFunction<RoutedTable> tables;
  private final WindowIndex index;
  private final Page.Builder builder = new Page.Builder();
  private final Page[] cache = new Page[CACHED_PAGES];
  private final long[] cachedNumbers = new long[CACHED_PAGES];
  private long first;
  private long end;
  private long onTheirOwn;
  private long firstScn = -1;

  Pages(Disk disk, IntFunction<RoutedTable> tables, RouterState.WindowState state) {
    this.disk = new LargeValues(disk);
    this.tables = tables;
    this.index = new WindowIndex(disk);
    this.first = state.firstPage();
    this.end = state.endPage();
    for (long number = first; number < end; number++) {
      Page page = page(number);
      for (int place = 0; place < page.count(); place++) {
        index.put(
            page.hash(place),
            page.pagesBack(place) == 0 ? -1 : number - page.pagesBack(place),
            number);
      }
    }
    this.onTheirOwn = state.rows() - index.size();
  }

  RouterState.WindowState state() {
    return new RouterState.WindowState(first, end, index.size() + onTheirOwn);
  }

  @Nullable WindowEntry find(WindowKey key) {
    int hash = key.hashCode();
    for (long number = index.highest(hash, end, first);
        number >= 0;
        number = index.highest(hash, number, first)) {
      Page page = page(number);
      for (int place = 0; place < page.count(); place++) {
        WindowEntry entry = page.hash(place) == hash ? page.entry(place, tables) : null;
        if (entry != null && entry.windowKey.equals(key)) {
          entry.page = number;
          return entry;
        }
      }
    }
    byte[] stored = onTheirOwn == 0 ? null : disk.get(key.bytes());
    if (stored == null) {
      return null;
    }
    WindowEntry entry = WindowEncoding.decodeEntry(stored, 0, stored.length, tables);
    entry.page = ON_ITS_OWN;
    return entry;
  }

  /** Nothing later than the SCN has been sent about them. */
  void append(Collection<WindowEntry> entries, long scn) {
    for (WindowEntry entry : entries) {
      if (entry.page == ON_ITS_OWN) {
        disk.replace(entry.windowKey.bytes(), null);
        onTheirOwn--;
      }
      builder.add(entry, entry.page < 0 ? 0 : Math.toIntExact(end - entry.page));
      index.put(entry.windowKey.hashCode(), entry.page, end);
      entry.page = end;
      if (builder.size() >= PAGE_BYTES) {
        finishPage(scn);
      }
    }
    if (builder.size() > 0) {
      finishPage(scn);
    }
  }

  /** The SCN that every marker must pass before the oldest page can go; empty if there is none. */
  OptionalLong oldestScn() {
    if (first == end) {
      return OptionalLong.empty();
    }
    firstScn = firstScn < 0 ? page(first).scn() : firstScn;
    return OptionalLong.of(firstScn);
  }

  /** Forgets the rows that no later page has, and returns the bytes that were read. */
  long dropOldest(boolean keepParked) {
    Page page = page(first);
    for (int place = 0; place < page.count(); place++) {
      WindowEntry parked = keepParked && page.isParked(place) ? latest(page, place, first) : null;
      if (parked != null) {
        disk.put(
            parked.windowKey.bytes(),
            WindowEncoding.encode(out -> WindowEncoding.write(out, parked)),
            0);
        onTheirOwn++;
      }
    }
    for (int place = 0; place < page.count(); place++) {
      index.remove(page.hash(place), first);
    }
    disk.put(key(first++), null, page.bytes().length);
    firstScn = -1;
    return page.bytes().length;
  }

  /** The entry in this place, unless a later page has the row. */
  @Nullable WindowEntry latest(Page page, int place, long number) {
    WindowEntry entry = find(page.entry(place, tables).windowKey);
    return entry != null && entry.page == number ? entry : null;
  }

  Page page(long number) {
    int slot = (int) (number % CACHED_PAGES);
    if (cache[slot] != null && cachedNumbers[slot] == number) {
      return cache[slot];
    }
    return cached(number, new Page(requireNonNull(disk.get(key(number)))));
  }

  private void finishPage(long scn) {
    disk.put(key(end), cached(end, builder.finish(scn)).bytes(), 0);
    end++;
  }

  private Page cached(long number, Page page) {
    if (page.bytes().length <= 2 * PAGE_BYTES) {
      cache[(int) (number % CACHED_PAGES)] = page;
      cachedNumbers[(int) (number % CACHED_PAGES)] = number;
    }
    return page;
  }

  private static byte[] key(long number) {
    return ByteBuffer.allocate(1 + Long.BYTES).put((byte) 'L').putLong(number).array();
  }
}
