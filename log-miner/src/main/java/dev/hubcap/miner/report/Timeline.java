package dev.hubcap.miner.report;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Changes by the hour of their commit, and the busiest second and minute. A node that was offline
 * goes back in time, so the seconds of the hours that were last met are kept, and not just one's.
 */
final class Timeline {
  static final int HOUR = 3_600;

  private static final int HOURS_IN_DETAIL = 24 * 40;

  private final ZoneId zone;
  private final NavigableMap<Long, Tally> hours = new TreeMap<>();
  private final Map<Long, int[]> seconds = new LinkedHashMap<>(16, 0.75f, true);
  private Peak second = new Peak(0, 0);
  private Peak minute = new Peak(0, 0);
  private long start;
  private Tally hour = new Tally();
  private int[] detail = new int[0];

  /** So many changes in the stretch that starts at this second. */
  record Peak(long start, long changes) {}

  Timeline(ZoneId zone) {
    this.zone = zone;
  }

  void add(long micros, long bytes) {
    long at = Math.floorDiv(micros, 1_000_000L);
    if (at < start || at >= start + detail.length) {
      enter(at);
    }
    hour.add(1, bytes);
    detail[(int) (at - start)]++;
  }

  private void enter(long at) {
    int offset = zone.getRules().getOffset(Instant.ofEpochSecond(at)).getTotalSeconds();
    start = at - Math.floorMod(at + offset, HOUR);
    hour = hours.computeIfAbsent(start, unused -> new Tally());
    detail = seconds.computeIfAbsent(start, unused -> new int[HOUR]);
    if (seconds.size() > HOURS_IN_DETAIL) {
      Long stalest = seconds.keySet().iterator().next();
      notePeaks(stalest, requireNonNull(seconds.remove(stalest)));
    }
  }

  private void notePeaks(long from, int[] counts) {
    long inMinute = 0;
    for (int place = 0; place < HOUR; place++) {
      inMinute = counts[place] + (place % 60 == 0 ? 0 : inMinute);
      if (counts[place] > second.changes()) {
        second = new Peak(from + place, counts[place]);
      }
      if (inMinute > minute.changes()) {
        minute = new Peak(from + place - place % 60, inMinute);
      }
    }
  }

  /** By the second at which each starts. */
  NavigableMap<Long, Tally> hours() {
    return hours;
  }

  Peak busiestSecond() {
    seconds.forEach(this::notePeaks);
    return second;
  }

  Peak busiestMinute() {
    seconds.forEach(this::notePeaks);
    return minute;
  }
}
