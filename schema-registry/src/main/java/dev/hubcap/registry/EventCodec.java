package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.Deletion;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The topic's record format: JSON, since Avro would need a registry to be read. */
final class EventCodec {
  /** Unknown fields are ignored, so a record that must not be half understood raises this. */
  private static final int FORMAT = 2;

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
    if (event instanceof Version version) {
      List<Reference> references = version.schema().references();
      ObjectNode json =
          begin(references.isEmpty() ? 1 : 2, "version")
              .put("subject", version.subject().name())
              .put("version", version.number())
              .put("id", version.id())
              .put("schema", version.schema().json());
      return references.isEmpty() ? json : json.set("references", Reference.toJson(references));
    }
    if (event instanceof Deletion deletion) {
      ObjectNode json =
          begin(2, "deletion")
              .put("subject", deletion.subject().name())
              .put("permanent", deletion.permanent())
              .put("whole", deletion.wholeSubject());
      deletion.numbers().forEach(json.putArray("versions")::add);
      return json;
    }
    if (event instanceof SubjectLevel change) {
      Compatibility level = change.level();
      return level == null
          ? begin(2, "no-subject-level").put("subject", change.subject().name())
          : begin(1, "subject-level")
              .put("subject", change.subject().name())
              .put("level", level.name());
    }
    if (event instanceof DefaultLevel change) {
      return begin(1, "default-level").put("level", change.level().name());
    }
    Takeover takeover = (Takeover) event;
    ObjectNode json = begin(1, "takeover").put("writer", takeover.writer());
    Instance master = takeover.master();
    return master == null ? json : json.set("master", master.toJson());
  }

  /** Each record has the lowest format that can say it. */
  private static ObjectNode begin(int format, String type) {
    return Json.MAPPER.createObjectNode().put("format", format).put("type", type);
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
              new SchemaText(text(json, "schema"), Reference.listIn(json)));
      case "deletion" ->
          new Deletion(
              new Subject(text(json, "subject")),
              json.path("versions").valueStream().map(JsonNode::intValue).toList(),
              json.path("permanent").booleanValue(),
              json.path("whole").booleanValue());
      case "no-subject-level" -> new SubjectLevel(new Subject(text(json, "subject")), null);
      case "subject-level" ->
          new SubjectLevel(
              new Subject(text(json, "subject")), Compatibility.named(text(json, "level")));
      case "default-level" -> new DefaultLevel(Compatibility.named(text(json, "level")));
      case "takeover" ->
          new Takeover(
              text(json, "writer"),
              json.has("master") ? Instance.fromJson(json.path("master")) : null);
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
