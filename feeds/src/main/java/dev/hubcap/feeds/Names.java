package dev.hubcap.feeds;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.Topics;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;

/** Spells any name in what Kafka and Avro allow, so that different names stay different. */
final class Names {
  private static final int LONGEST_TOPIC = 249;
  private static final Pattern AVRO_ESCAPE = Pattern.compile("_u[0-9a-f]{4}");

  private Names() {}

  static String topic(Topics topics, TableName table) {
    String topic = topics.feed(escaped(table));
    return topic.length() <= LONGEST_TOPIC ? topic : spareTopic(topics, table);
  }

  /**
   * For a name that is too long, or that Kafka refuses: it takes a dot and an underscore for the
   * same. No other name has two hyphens in a row after its prefix.
   */
  static String spareTopic(Topics topics, TableName table) {
    String topic = topics.feed(escaped(table));
    String digest =
        "--" + UUID.nameUUIDFromBytes(escaped(table).getBytes(UTF_8)).toString().replace("-", "");
    return topic.substring(0, Math.min(topic.length(), LONGEST_TOPIC - digest.length())) + digest;
  }

  static String escaped(TableName table) {
    return escaped(table.schema()) + "." + escaped(table.table());
  }

  private static String escaped(String name) {
    StringBuilder escaped = new StringBuilder();
    for (byte unit : name.getBytes(UTF_8)) {
      if (unit > 0 && isWordCharacter((char) unit)) {
        escaped.append((char) unit);
      } else {
        escaped.append('-').append(HexFormat.of().toHexDigits(unit));
      }
    }
    return escaped.toString();
  }

  static String avro(String name) {
    StringBuilder escaped = new StringBuilder();
    for (int place = 0; place < name.length(); place++) {
      char unit = name.charAt(place);
      if (!isWordCharacter(unit)
          || (place == 0 && Character.isDigit(unit))
          || AVRO_ESCAPE.matcher(name).region(place, name.length()).lookingAt()) {
        escaped.append("_u").append(HexFormat.of().toHexDigits(unit));
      } else {
        escaped.append(unit);
      }
    }
    return escaped.toString();
  }

  private static boolean isWordCharacter(char unit) {
    return unit == '_' || (unit < 128 && Character.isLetterOrDigit(unit));
  }
}
