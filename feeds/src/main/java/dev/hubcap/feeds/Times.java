package dev.hubcap.feeds;

import static java.lang.Integer.parseInt;

import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's ISO dates and times. Null is for one that Avro's type cannot hold. */
final class Times {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final Pattern DATE = Pattern.compile("(\\d{4,7})-(\\d\\d)-(\\d\\d)( BC)?");
  private static final Pattern TIME =
      Pattern.compile("(\\d\\d):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?");
  private static final Pattern TIMESTAMP = Pattern.compile("(\\S+) ([\\d:.]+)(?:\\+00)?( BC|)");

  private Times() {}

  /** Both calendars are Gregorian all the way back, but Java has a year 0, which is 1 BC. */
  static @Nullable Integer days(String text) {
    Matcher date = DATE.matcher(text);
    if (!date.matches()) {
      return null;
    }
    int year = date.group(4) == null ? parseInt(date.group(1)) : 1 - parseInt(date.group(1));
    return Math.toIntExact(
        LocalDate.of(year, parseInt(date.group(2)), parseInt(date.group(3))).toEpochDay());
  }

  static @Nullable Long microsOfDay(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      return null;
    }
    long seconds =
        (parseInt(time.group(1)) * 60L + parseInt(time.group(2))) * 60 + parseInt(time.group(3));
    int fraction = time.group(4) == null ? 0 : parseInt((time.group(4) + "00000").substring(0, 6));
    long micros = seconds * 1_000_000 + fraction;
    return micros < MICROS_PER_DAY ? micros : null;
  }

  /** Capture pins the time zone to UTC. */
  static @Nullable Long micros(String text) {
    Matcher timestamp = TIMESTAMP.matcher(text);
    if (!timestamp.matches()) {
      return null;
    }
    Integer days = days(timestamp.group(1) + timestamp.group(3));
    Long time = microsOfDay(timestamp.group(2));
    return days == null || time == null || days > (Long.MAX_VALUE - time) / MICROS_PER_DAY
        ? null
        : days * MICROS_PER_DAY + time;
  }
}
