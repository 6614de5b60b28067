package dev.hubcap.miner.filter;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the values of a type compare, from PostgreSQL's text of them. */
public enum ValueKind {
  NUMBER,
  BOOLEAN,
  TIME,
  TIME_OF_DAY,
  /** Trailing spaces do not count. */
  PADDED,
  CASELESS,
  TEXT;

  private static final Map<String, ValueKind> BY_TYPE = new ConcurrentHashMap<>();
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4,7})-(\\d\\d)-(\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))? ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?( BC)?");
  private static final Pattern CLOCK =
      Pattern.compile("(\\d\\d?):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d+)?))?");
  private static final DateTimeFormatter PRINTED =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** A value that can be compared with others of its kind. */
  record Value(int rank, @Nullable BigDecimal number, String text) implements Comparable<Value> {
    @Override
    public int compareTo(Value other) {
      if (rank != other.rank) {
        return Integer.compare(rank, other.rank);
      }
      return number != null && other.number != null
          ? number.compareTo(other.number)
          : text.compareTo(other.text);
    }
  }

  public static ValueKind of(String type) {
    return BY_TYPE.computeIfAbsent(type, ValueKind::classify);
  }

  /** Whether the type's values are in the order of their text, as intervals and enums are not. */
  static boolean sortsAsText(String type) {
    return Set.of("text", "character varying", "name", "bytea").contains(bare(type));
  }

  private static String bare(String type) {
    return type.replaceFirst("\\(.*?\\)", "").replaceFirst("^.*\\.", "");
  }

  private static ValueKind classify(String type) {
    return switch (bare(type)) {
      case "smallint", "integer", "bigint", "numeric", "real", "double precision", "oid" -> NUMBER;
      case "boolean" -> BOOLEAN;
      case "date", "timestamp without time zone", "timestamp with time zone" -> TIME;
      case "time without time zone" -> TIME_OF_DAY;
      case "character", "bpchar" -> PADDED;
      case "uuid", "citext" -> CASELESS;
      default -> TEXT;
    };
  }

  /** What a person typed for a value, as PostgreSQL prints it; null if the type has no such. */
  static @Nullable String asPrinted(String text, String type) {
    ValueKind kind = of(type);
    Value value = kind.read(text);
    if (value == null) {
      return null;
    } else if (kind == NUMBER && value.number() != null) {
      BigDecimal number = value.number().stripTrailingZeros();
      return Math.abs(number.scale()) > 1_000 ? number.toString() : number.toPlainString();
    } else if (kind == TIME && !type.equals("date") && value.number() != null) {
      Instant time = instant(text.strip());
      return time == null || text.endsWith(" BC")
          ? text
          : PRINTED.format(time) + (type.endsWith("with time zone") ? "+00" : "");
    }
    return kind == BOOLEAN || type.equals("uuid") ? value.text() : text;
  }

  /** Null if the text is no value of this kind. As in PostgreSQL, NaN is above infinity. */
  @Nullable Value read(String text) {
    return switch (this) {
      case NUMBER, TIME ->
          switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "-infinity" -> new Value(-1, null, "");
            case "infinity" -> new Value(1, null, "");
            case "nan" -> new Value(2, null, "");
            default -> finite(text.strip());
          };
      case BOOLEAN ->
          switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "t", "true", "yes", "on", "1" -> new Value(0, null, "t");
            case "f", "false", "no", "off", "0" -> new Value(0, null, "f");
            default -> null;
          };
      case TIME_OF_DAY -> timeOfDay(text.strip());
      case PADDED -> new Value(0, null, text.replaceFirst("(?<! ) +\\z", ""));
      case CASELESS -> new Value(0, null, text.toLowerCase(Locale.ROOT));
      case TEXT -> new Value(0, null, text);
    };
  }

  /** Not through LocalTime, which lacks 24:00. */
  private static @Nullable Value timeOfDay(String text) {
    Matcher time = CLOCK.matcher(text);
    if (!time.matches()) {
      return null;
    }
    long minutes = 60 * Long.parseLong(time.group(1)) + Long.parseLong(time.group(2));
    BigDecimal seconds = time.group(3) == null ? BigDecimal.ZERO : new BigDecimal(time.group(3));
    return new Value(0, seconds.add(BigDecimal.valueOf(60 * minutes)), "");
  }

  private @Nullable Value finite(String text) {
    if (this == TIME) {
      Instant time = instant(text);
      return time == null
          ? null
          : new Value(
              0,
              BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9)),
              "");
    }
    try {
      return new Value(0, new BigDecimal(text), "");
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** Without an offset it is in UTC, as all values in history are. */
  private static @Nullable Instant instant(String text) {
    Matcher time = TIMESTAMP.matcher(text);
    if (!time.matches()) {
      return null;
    }
    try {
      int year = Integer.parseInt(time.group(1));
      return LocalDate.of(
              time.group(6) == null ? year : 1 - year,
              Integer.parseInt(time.group(2)),
              Integer.parseInt(time.group(3)))
          .atTime(time.group(4) == null ? LocalTime.MIDNIGHT : LocalTime.parse(time.group(4)))
          .toInstant(time.group(5) == null ? ZoneOffset.UTC : ZoneOffset.of(time.group(5)));
    } catch (DateTimeException e) {
      return null;
    }
  }
}
