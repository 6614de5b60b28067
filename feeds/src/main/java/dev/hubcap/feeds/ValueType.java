package dev.hubcap.feeds;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The Avro type of a PostgreSQL type.
 *
 * @param partial whether the PostgreSQL type has values that the Avro type cannot hold
 */
record ValueType(Schema schema, boolean partial, Function<String, @Nullable Object> parser) {
  private static final Pattern DECIMAL = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");
  private static final ValueType TEXT = whole(Schema.Type.STRING, text -> text);

  /** Takes the type as {@code format_type} spells it. What is not known here stays text. */
  static ValueType of(String type) {
    // An array of an unknown type may have any delimiter, so it is not split.
    return (type.endsWith("[]")
            ? scalar(type.substring(0, type.length() - 2)).map(ValueType::array)
            : scalar(type))
        .orElse(TEXT);
  }

  /** The Avro datum that is exactly this value, or null if there is none. */
  @Nullable Object datum(String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return null;
    }
  }

  /** No more than the encoding of a value takes whose text has this many bytes. */
  int leastBytes(int textBytes) {
    return switch (schema.getType()) {
      case STRING -> textBytes;
      case BYTES -> schema.getLogicalType() == null ? textBytes / 2 : 0;
      default -> 0;
    };
  }

  private static Optional<ValueType> scalar(String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (decimal.matches()) {
      return Optional.of(
          decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))));
    }
    return Optional.ofNullable(
        switch (type.replaceFirst("\\(\\d+\\)", "")) {
          case "boolean" -> whole(Schema.Type.BOOLEAN, ValueType::truth);
          case "smallint", "integer" -> whole(Schema.Type.INT, Integer::valueOf);
          case "bigint", "oid" -> whole(Schema.Type.LONG, Long::valueOf);
          case "real" -> whole(Schema.Type.FLOAT, Float::valueOf);
          case "double precision" -> whole(Schema.Type.DOUBLE, Double::valueOf);
          case "bytea" -> whole(Schema.Type.BYTES, ValueType::bytes);
          case "uuid" ->
              new ValueType(
                  LogicalTypes.uuid().addToSchema(Schema.create(Schema.Type.STRING)),
                  false,
                  text -> text);
          case "date" -> partial(LogicalTypes.date(), Schema.Type.INT, Times::days);
          case "time without time zone" ->
              partial(LogicalTypes.timeMicros(), Schema.Type.LONG, Times::microsOfDay);
          case "timestamp without time zone" ->
              partial(LogicalTypes.localTimestampMicros(), Schema.Type.LONG, Times::micros);
          case "timestamp with time zone" ->
              partial(LogicalTypes.timestampMicros(), Schema.Type.LONG, Times::micros);
          case "text",
              "character varying",
              "character",
              "bpchar",
              "name",
              "numeric",
              "money",
              "json",
              "jsonb",
              "xml",
              "interval",
              "time with time zone",
              "inet",
              "cidr",
              "macaddr",
              "bit",
              "bit varying" ->
              TEXT;
          default -> null;
        });
  }

  private static ValueType whole(Schema.Type type, Function<String, @Nullable Object> parser) {
    return new ValueType(Schema.create(type), false, parser);
  }

  private static ValueType partial(
      LogicalType logical, Schema.Type type, Function<String, @Nullable Object> parser) {
    return new ValueType(logical.addToSchema(Schema.create(type)), true, parser);
  }

  private static @Nullable Boolean truth(String text) {
    return text.equals("t") ? Boolean.TRUE : text.equals("f") ? Boolean.FALSE : null;
  }

  private static @Nullable ByteBuffer bytes(String text) {
    return text.startsWith("\\x")
        ? ByteBuffer.wrap(HexFormat.of().parseHex(text, 2, text.length()))
        : null;
  }

  /** Avro's scale lies between 0 and the precision, and PostgreSQL's need not. */
  private static ValueType decimal(int declaredPrecision, int declaredScale) {
    int scale = Math.max(0, declaredScale);
    int precision = Math.max(scale, declaredPrecision + scale - declaredScale);
    return partial(
        LogicalTypes.decimal(precision, scale),
        Schema.Type.BYTES,
        text -> {
          BigDecimal number = new BigDecimal(text).setScale(scale);
          return number.precision() > precision
              ? null
              : ByteBuffer.wrap(number.unscaledValue().toByteArray());
        });
  }

  private static ValueType array(ValueType element) {
    return new ValueType(
        Schema.createArray(Schema.createUnion(Schema.create(Schema.Type.NULL), element.schema)),
        true,
        element::datums);
  }

  private @Nullable List<@Nullable Object> datums(String array) {
    List<@Nullable String> texts = ArrayText.elements(array);
    if (texts == null) {
      return null;
    }
    List<@Nullable Object> datums = new ArrayList<>();
    for (String text : texts) {
      Object datum = text == null ? null : datum(text);
      if (text != null && datum == null) {
        return null;
      }
      datums.add(datum);
    }
    return datums;
  }
}
