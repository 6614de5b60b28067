package dev.hubcap.router.rules;

import dev.cel.common.types.CelKind;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes an expression's result as the database would print it in a column. Rows are compared by
 * their text, so any other spelling would look like drift.
 */
final class ValueText {
  private static final Pattern MODIFIERS = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

  private ValueText() {}

  /** Whether a result of this kind can go into the column. */
  static boolean fits(CelKind result, String sqlType) {
    ValueKind column = ValueKind.of(sqlType);
    return switch (result) {
      case DYN, NULL_TYPE -> true;
      case STRING -> column.type.kind() == CelKind.STRING || column == ValueKind.JSON;
      case INT ->
          column == ValueKind.INT || column == ValueKind.DOUBLE || column == ValueKind.STRING;
      default -> result == column.type.kind();
    };
  }

  /** Throws IllegalArgumentException if the value is of another kind than the column takes. */
  static @Nullable String of(Object value, String sqlType) {
    if (value instanceof NullValue) {
      return null;
    }
    ValueKind column = ValueKind.of(sqlType);
    Matcher modifiers = MODIFIERS.matcher(sqlType);
    boolean modified = modifiers.find();
    if (value instanceof String text && fits(CelKind.STRING, sqlType)) {
      return column == ValueKind.PADDED && modified
          ? text
              + " "
                  .repeat(
                      Math.max(
                          0,
                          Integer.parseInt(modifiers.group(1))
                              - text.codePointCount(0, text.length())))
          : text;
    }
    if (value instanceof Number number && column == ValueKind.DOUBLE) {
      return decimal(
          number, sqlType, modified ? Objects.requireNonNullElse(modifiers.group(2), "0") : null);
    }
    if (value instanceof Long && fits(CelKind.INT, sqlType)) {
      return value.toString();
    }
    if (value instanceof Boolean flag && column == ValueKind.BOOL) {
      return flag ? "t" : "f";
    }
    if (value instanceof CelByteString bytes && column == ValueKind.BYTES) {
      return "\\x" + HexFormat.of().formatHex(bytes.toByteArray());
    }
    if (value instanceof Instant time && column == ValueKind.TIME) {
      return time(time, sqlType, modified ? Integer.parseInt(modifiers.group(1)) : 6);
    }
    throw new IllegalArgumentException("its result does not fit a column of type " + sqlType);
  }

  private static String decimal(Number number, String sqlType, @Nullable String scale) {
    if (!Double.isFinite(number.doubleValue())) {
      return number.toString();
    }
    boolean real = sqlType.equals("real");
    BigDecimal exact =
        new BigDecimal(real ? Float.toString(number.floatValue()) : number.toString())
            .stripTrailingZeros();
    if (scale != null) {
      return exact.setScale(Integer.parseInt(scale), RoundingMode.HALF_UP).toPlainString();
    }
    int exponent = exact.precision() - exact.scale() - 1;
    if (sqlType.equals("numeric") || (exponent >= -4 && exponent < (real ? 6 : 15))) {
      return exact.toPlainString();
    }
    return String.format(
        Locale.ROOT,
        "%se%+03d",
        exact.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
        exponent);
  }

  private static String time(Instant instant, String sqlType, int digits) {
    if (sqlType.equals("date")) {
      return instant.atOffset(ZoneOffset.UTC).toLocalDate().toString();
    }
    long unit = (long) Math.pow(10, 9 - digits);
    Instant rounded =
        Instant.ofEpochSecond(
            instant.getEpochSecond(), (instant.getNano() + unit / 2) / unit * unit);
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME
            .format(LocalDateTime.ofInstant(rounded, ZoneOffset.UTC))
            .replace('T', ' ')
        + (sqlType.endsWith(" with time zone") ? "+00" : "");
  }
}
