package dev.hubcap.cli.config;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them, in the file and on the command line. */
public final class Durations {
  private static final Pattern FORM = Pattern.compile("([0-9]+) ?(ms|s|m|h|d)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private Durations() {}

  /**
   * Parses a whole number and a unit. The result always fits a {@code long} of milliseconds.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Duration parse(String text) {
    String stripped = text.strip();
    Matcher form = FORM.matcher(stripped);
    if (!form.matches()) {
      throw new IllegalArgumentException(
          stripped.matches("[0-9]+")
              ? "a duration needs a unit (ms, s, m, h or d), as in 60s or 7d"
              : "expected a whole number and a unit (ms, s, m, h or d), as in 60s or 7d");
    }
    try {
      long unit = Objects.requireNonNull(MILLIS.get(form.group(2)));
      return Duration.ofMillis(Math.multiplyExact(Long.parseLong(form.group(1)), unit));
    } catch (ArithmeticException | NumberFormatException e) {
      throw new IllegalArgumentException("the duration is too long; use a smaller number", e);
    }
  }
}
