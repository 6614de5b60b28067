package dev.hubcap.miner.replay;

import java.util.ArrayList;
import java.util.List;

/** Lines for the user, of which only the first are kept. */
final class Notes {
  static final int MOST = 10_000;

  private final List<String> lines = new ArrayList<>();
  private String last = "";
  private long count;

  /** One statement of DDL comes as several changes, so a line that repeats counts once. */
  void add(String line) {
    if (!line.equals(last) && count++ < MOST) {
      lines.add(line);
    }
    last = line;
  }

  long count() {
    return count;
  }

  List<String> first(int most) {
    List<String> shown = new ArrayList<>(lines.subList(0, Math.min(most, lines.size())));
    if (count > shown.size()) {
      shown.add("and " + (count - shown.size()) + " more");
    }
    return shown;
  }
}
