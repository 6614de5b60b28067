package dev.hubcap.miner.filter;

import static java.util.Objects.requireNonNullElse;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the ends of a range as people type them. */
public final class Bounds {
  private static final Pattern AGO = Pattern.compile("(\\d{1,9}) ?([a-z]+?)(?: ago)?");
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?i)(?:(?<day>\\d{4}-\\d\\d-\\d\\d|today|yesterday)(?:[ T]|$))?"
              + "(?:(?<hour>\\d\\d?)(?<rest>:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))? ?"
              + "(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?|[a-z_]+/[a-z0-9_/+-]+)?");

  private final Clock clock;

  /** A time without a zone is in the clock's. */
  public Bounds(Clock clock) {
    this.clock = Clock.fixed(clock.instant(), clock.getZone());
  }

  public Span since(String text) {
    return isScn(text)
        ? Span.from(Math.max(1, Long.parseLong(text.strip())))
        : Span.during(micros("--since", text, true), Long.MAX_VALUE);
  }

  public Span until(String text) {
    return isScn(text)
        ? Span.of(0, Long.parseLong(text.strip()))
        : Span.during(Long.MIN_VALUE, micros("--until", text, false));
  }

  private static boolean isScn(String text) {
    return text.strip().matches("[0-9]{1,18}");
  }

  private long micros(String option, String typed, boolean isStart) {
    String text = typed.strip().replaceAll("[\\s\\h]+", " ");
    try {
      Instant time = ago(text.toLowerCase(Locale.ROOT));
      return Transaction.micros(time == null ? moment(option, text, isStart) : time);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRequestException(
          "%s: cannot read '%s'. Give an SCN, or a time such as '2026-03-01 14:00', 2026-03-01T14:00+01:00 or '10m ago'."
              .formatted(option, typed),
          e);
    }
  }

  private @Nullable Instant ago(String text) {
    Matcher ago = AGO.matcher(text);
    if (!ago.matches()) {
      return text.equals("now") ? clock.instant() : null;
    }
    Duration unit =
        switch (ago.group(2)) {
          case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
          case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
          case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
          case "d", "day", "days" -> Duration.ofDays(1);
          case "w", "week", "weeks" -> Duration.ofDays(7);
          default -> throw new DateTimeException("unknown unit");
        };
    return clock.instant().minus(unit.multipliedBy(Long.parseLong(ago.group(1))));
  }

  /** A day without a time is the whole day. */
  private Instant moment(String option, String text, boolean isStart) {
    Matcher moment = MOMENT.matcher(text);
    if (!moment.matches() || (moment.group("day") == null && moment.group("hour") == null)) {
      throw new DateTimeException("no known form");
    }
    String named = moment.group("zone");
    ZoneId zone =
        named == null
            ? clock.getZone()
            : ZoneId.of(named.contains("/") ? named : named.toUpperCase(Locale.ROOT));
    LocalDate today = LocalDate.now(clock.withZone(zone));
    LocalDate day =
        switch (requireNonNullElse(moment.group("day"), "today").toLowerCase(Locale.ROOT)) {
          case "today" -> today;
          case "yesterday" -> today.minusDays(1);
          default -> LocalDate.parse(moment.group("day"));
        };
    String hour = moment.group("hour");
    if (hour == null) {
      return isStart
          ? day.atStartOfDay(zone).toInstant()
          : day.plusDays(1).atStartOfDay(zone).toInstant().minus(1, ChronoUnit.MICROS);
    }
    LocalDateTime local =
        day.atTime(LocalTime.parse((hour.length() == 1 ? "0" : "") + hour + moment.group("rest")));
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new BadRequestException(
          "%s: '%s' %s in %s, as the clocks change. Add the offset, as in 02:30+01:00."
              .formatted(option, text, offsets.isEmpty() ? "does not exist" : "comes twice", zone));
    }
    return local.toInstant(offsets.get(0));
  }
}
