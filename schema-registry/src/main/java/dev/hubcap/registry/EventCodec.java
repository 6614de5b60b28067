package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The topic's record format: JSON, since Avro would need a registry to be read. */
final class EventCodec {
  /** Unknown fields are ignored, so a record that must not be half understood raises this. */
  private static final int FORMAT = 1;

  /** Leaves room for the batch's header within Kafka's default limit of 1 MiB. */
  private static final int MAX_RECORD_BYTES = 1_000_000;

  private EventCodec() {}

  static byte[] encode(Event event) {
    byte[] bytes;
    try {
      bytes = Json.MAPPER.writeValueAsBytes(toJson(event));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (bytes.length > MAX_RECORD_BYTES) { // Printing can lengthen a schema whose request fitted.
      throw new ApiException(
          ApiError.TOO_LARGE,
          "The schema takes %d bytes when stored, and the limit is %d."
              .formatted(bytes.length, MAX_RECORD_BYTES));
    }
    return bytes;
  }

  private static ObjectNode toJson(Event event) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("format", FORMAT);
    if (event instanceof Version version) {
      return json.put("type", "version")
          .put("subject", version.subject().name())
          .put("version", version.number())
          .put("id", version.id())
          .put("schema", version.schema().json());
    }
    if (event instanceof SubjectLevel change) {
      return json.put("type", "subject-level")
          .put("subject", change.subject().name())
          .put("level", change.level().name());
    }
    if (event instanceof DefaultLevel change) {
      return json.put("type", "default-level").put("level", change.level().name());
    }
    return json.put("type", "takeover").put("writer", ((Takeover) event).writer());
  }

  /** Throws {@link IllegalStateException} for a record that it cannot fully understand. */
  static Event decode(byte @Nullable [] bytes) {
    if (bytes == null) {
      throw foreign("it has no value", null);
    }
    try {
      return fromJson(Json.MAPPER.readTree(bytes));
    } catch (IOException | ApiException e) {
      throw foreign("it is malformed", e);
    }
  }

  private static Event fromJson(JsonNode json) {
    int format = number(json, "format");
    if (format > FORMAT) {
      throw new IllegalStateException(
          "The record has format %d, and this version of Hubcap reads up to %d. Upgrade Hubcap."
              .formatted(format, FORMAT));
    }
    return switch (text(json, "type")) {
      case "version" ->
          new Version(
              new Subject(text(json, "subject")),
              number(json, "version"),
              number(json, "id"),
              new SchemaText(text(json, "schema")));
      case "subject-level" ->
          new SubjectLevel(
              new Subject(text(json, "subject")), Compatibility.named(text(json, "level")));
      case "default-level" -> new DefaultLevel(Compatibility.named(text(json, "level")));
      case "takeover" -> new Takeover(text(json, "writer"));
      default -> throw foreign("its type is unknown", null);
    };
  }

  private static String text(JsonNode json, String field) {
    if (!json.path(field).isTextual()) {
      throw foreign("it has no " + field, null);
    }
    return json.path(field).textValue();
  }

  private static int number(JsonNode json, String field) {
    if (!json.path(field).isInt()) {
      throw foreign("it has no " + field, null);
    }
    return json.path(field).intValue();
  }

  private static IllegalStateException foreign(String reason, @Nullable Throwable cause) {
    return new IllegalStateException(
        "The record is not a Hubcap registry's: " + reason + ". Give the registry its own topic.",
        cause);
  }
}
