package dev.hubcap.router.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.cel.common.types.CelType;
import dev.cel.common.types.NullableType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a column's text reads in an expression. */
enum ValueKind {
  INT(SimpleType.INT),
  DOUBLE(SimpleType.DOUBLE),
  BOOL(SimpleType.BOOL),
  TIME(SimpleType.TIMESTAMP),
  BYTES(SimpleType.BYTES),
  JSON(SimpleType.DYN),
  /** An event's payload: JSON if it is an object or an array, and else text. */
  PAYLOAD(SimpleType.DYN),
  PADDED(SimpleType.STRING),
  STRING(SimpleType.STRING);

  @SuppressWarnings("ImmutableEnumChecker") // CEL's types are values.
  final CelType type;

  ValueKind(CelType type) {
    this.type = type;
  }

  static ValueKind of(String sqlType) {
    return switch (sqlType.replaceFirst("\\(.*?\\)", "")) {
      case "smallint", "integer", "bigint" -> INT;
      case "numeric", "real", "double precision" -> DOUBLE;
      case "boolean" -> BOOL;
      case "date", "timestamp without time zone", "timestamp with time zone" -> TIME;
      case "bytea" -> BYTES;
      case "json", "jsonb" -> JSON;
      case "character" -> PADDED;
      default -> STRING;
    };
  }

  CelType declared() {
    return type.equals(SimpleType.DYN) ? type : NullableType.create(type);
  }

  Object read(@Nullable String text) {
    if (text == null) {
      return NullValue.NULL_VALUE;
    }
    return switch (this) {
      case INT -> Long.parseLong(text);
      case DOUBLE -> Double.parseDouble(text);
      case BOOL -> text.equals("t");
      case TIME -> instant(text);
      case BYTES -> CelByteString.of(HexFormat.of().parseHex(text, 2, text.length()));
      case JSON -> json(text).map(ValueKind::fromJson).orElseThrow();
      case PAYLOAD ->
          json(text).filter(JsonNode::isContainerNode).map(ValueKind::fromJson).orElse(text);
      case PADDED -> text.replaceFirst(" +$", "");
      case STRING -> text;
    };
  }

  /** CEL's time runs from the year 1 to 9999, and what lies beyond counts as its ends. */
  private static Instant instant(String text) {
    if (text.equals("-infinity") || text.endsWith(" BC")) {
      return Instant.parse("0001-01-01T00:00:00Z");
    }
    if (text.indexOf('-') != 4) {
      return Instant.parse("9999-12-31T23:59:59.999999999Z");
    }
    LocalDateTime time =
        text.contains(" ")
            ? LocalDateTime.parse(text.replace("+00", "").replace(' ', 'T'))
            : LocalDate.parse(text).atStartOfDay();
    return time.toInstant(ZoneOffset.UTC);
  }

  private static Optional<JsonNode> json(String text) {
    try {
      return Optional.of(
          RuleBook.JSON.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(text));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  private static Object fromJson(JsonNode node) {
    if (node.isObject()) {
      Map<String, Object> fields = new LinkedHashMap<>();
      node.properties().forEach(field -> fields.put(field.getKey(), fromJson(field.getValue())));
      return fields;
    }
    if (node.isArray()) {
      return node.valueStream().map(ValueKind::fromJson).toList();
    }
    if (node.isNumber()) {
      return node.isLong() ? (Object) node.longValue() : (Object) node.doubleValue();
    }
    return node.isNull()
        ? NullValue.NULL_VALUE
        : node.isBoolean() ? (Object) node.booleanValue() : node.asText();
  }
}
