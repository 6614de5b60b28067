package dev.hubcap.router.conflict;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How the text of a type's values sorts. Types are spelt as PostgreSQL's format_type does. */
public enum ValueOrder {
  /** Integers and numerics, whose differences are exact. */
  EXACT_NUMBER("smallint|integer|bigint|numeric"),
  FLOAT("real|double precision"),
  INSTANT("date|timestamp with(out)? time zone"),
  /** Booleans, UUIDs and times of day happen to sort as their text does. */
  CODE_POINTS("text|character( varying)?|bpchar|name|boolean|uuid|time without time zone");

  private static final Pattern DATE =
      Pattern.compile("([0-9]{4,9})(-[0-9: .-]+)(?<! )(?:\\+00)?( BC)?");

  private final String types;

  ValueOrder(String types) {
    this.types = types;
  }

  /** Empty for a type whose order only the database knows. */
  public static Optional<ValueOrder> of(String type) {
    String bare = type.replaceFirst("\\([-0-9,]+\\)", "");
    return Arrays.stream(values()).filter(order -> bare.matches(order.types)).findFirst();
  }

  public static boolean isAdditive(String type) {
    return of(type).equals(Optional.of(EXACT_NUMBER));
  }

  /** Text that is no value of the type ties with everything, since the router must go on. */
  int compare(String left, String right) {
    if (this == CODE_POINTS) {
      // UTF-8 sorts by code point, which Java's own UTF-16 does not.
      return Arrays.compareUnsigned(left.getBytes(UTF_8), right.getBytes(UTF_8));
    }
    if (beyondFinite(left) != 0 || beyondFinite(right) != 0) {
      return Integer.compare(beyondFinite(left), beyondFinite(right));
    }
    return this == INSTANT ? compareInstants(left, right) : compareNumbers(left, right);
  }

  /** PostgreSQL puts NaN above every other number. */
  private static int beyondFinite(String text) {
    return switch (text) {
      case "-Infinity", "-infinity" -> -1;
      case "Infinity", "infinity" -> 1;
      case "NaN" -> 2;
      default -> 0;
    };
  }

  private static int compareNumbers(String left, String right) {
    try {
      return new BigDecimal(left).compareTo(new BigDecimal(right));
    } catch (NumberFormatException e) {
      return 0;
    }
  }

  private static int compareInstants(String left, String right) {
    Matcher first = DATE.matcher(left);
    Matcher second = DATE.matcher(right);
    if (!first.matches() || !second.matches()) {
      return 0;
    }
    int years = Integer.compare(year(first), year(second));
    // The fields after the year have fixed widths, but for a fraction without trailing zeros.
    return years != 0 ? years : first.group(2).compareTo(second.group(2));
  }

  private static int year(Matcher date) {
    int year = Integer.parseInt(date.group(1));
    return date.group(3) == null ? year : -year;
  }
}
