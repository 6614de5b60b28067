package dev.hubcap.router;

import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Tells which of the window's pages may hold a key, by its hash. It is made anew from the pages at
 * each start, so nothing of it goes to Kafka. Open addressing, with a hash and a page in each slot.
 */
final class WindowIndex {
  private static final int FEWEST_SLOTS = 1 << 6;
  private static final int SEGMENT_BITS = 24;
  private static final long OCCUPIED = 1L << 31;
  private static final long PAGE_BITS = OCCUPIED - 1;

  private final Disk disk;
  private LongBuffer[] segments;
  private long mask;
  private long size;

  WindowIndex(Disk disk) {
    this.disk = disk;
    this.segments = allocate(FEWEST_SLOTS);
    this.mask = FEWEST_SLOTS - 1;
  }

  long size() {
    return size;
  }

  /** The highest page that is below the limit and has this hash, or -1. */
  long highest(int hash, long limit, long firstPage) {
    long highest = -1;
    for (long place = home(hash); get(place) != 0; place = (place + 1) & mask) {
      long slot = get(place);
      // A slot has only the low bits of its page, which count on from the first.
      long page = firstPage + ((slot - firstPage) & PAGE_BITS);
      if (hashOf(slot) == hash && page < limit) {
        highest = Math.max(highest, page);
      }
    }
    return highest;
  }

  /** Takes the page on which the row was before; -1 if it is new. */
  void put(int hash, long oldPage, long page) {
    long place = oldPage < 0 ? -1 : placeOf(slot(hash, oldPage));
    if (place >= 0) {
      set(place, slot(hash, page));
      return;
    }
    if (++size > mask / 2) {
      resize((mask + 1) * 4);
    }
    insert(slot(hash, page));
  }

  void remove(int hash, long page) {
    long hole = placeOf(slot(hash, page));
    if (hole < 0) {
      return;
    }
    // Later slots move up into the hole, so that no search ends early.
    for (long place = (hole + 1) & mask; get(place) != 0; place = (place + 1) & mask) {
      if (((place - home(hashOf(get(place)))) & mask) >= ((place - hole) & mask)) {
        set(hole, get(place));
        hole = place;
      }
    }
    set(hole, 0);
    if (--size == 0 && segments[0].isDirect()) {
      resize(FEWEST_SLOTS);
    }
  }

  private long placeOf(long slot) {
    for (long place = home(hashOf(slot)); get(place) != 0; place = (place + 1) & mask) {
      if (get(place) == slot) {
        return place;
      }
    }
    return -1;
  }

  private void insert(long slot) {
    long place = home(hashOf(slot));
    while (get(place) != 0) {
      place = (place + 1) & mask;
    }
    set(place, slot);
  }

  private void resize(long slots) {
    LongBuffer[] old = segments;
    segments = allocate(slots);
    mask = slots - 1;
    for (int segment = 0; segment < old.length && size > 0; segment++) {
      for (int place = 0; place < old[segment].capacity(); place++) {
        if (old[segment].get(place) != 0) {
          insert(old[segment].get(place));
        }
      }
    }
  }

  private LongBuffer[] allocate(long slots) {
    LongBuffer[] allocated = new LongBuffer[(int) Math.max(1, slots >> SEGMENT_BITS)];
    Arrays.setAll(allocated, unused -> disk.scratch((int) (slots / allocated.length)));
    return allocated;
  }

  private long home(int hash) {
    return ((hash * 0x9E3779B97F4A7C15L) >>> 24) & mask;
  }

  private long get(long place) {
    return segments[(int) (place >> SEGMENT_BITS)].get((int) (place & ((1 << SEGMENT_BITS) - 1)));
  }

  private void set(long place, long slot) {
    segments[(int) (place >> SEGMENT_BITS)].put((int) (place & ((1 << SEGMENT_BITS) - 1)), slot);
  }

  private static long slot(int hash, long page) {
    return (long) hash << Integer.SIZE | OCCUPIED | (page & PAGE_BITS);
  }

  private static int hashOf(long slot) {
    return (int) (slot >> Integer.SIZE);
  }
}
