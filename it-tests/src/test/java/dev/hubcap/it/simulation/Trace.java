package dev.hubcap.it.simulation;

import java.util.function.Supplier;

/** The story of a history. It is told only when a failed one is run again, since it is slow. */
final class Trace {
  static final Trace OFF = new Trace(null);

  private static final int MOST_CHARACTERS = 200_000;

  private final StringBuilder lines;

  Trace(StringBuilder lines) {
    this.lines = lines;
  }

  void add(Supplier<String> line) {
    if (lines != null && lines.length() < MOST_CHARACTERS) {
      lines.append(line.get()).append('\n');
    }
  }
}
