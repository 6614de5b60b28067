package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How Confluent's API spells what several of its routes take or give. */
final class ApiForms {
  private ApiForms() {}

  static SchemaText schemaIn(Request request, Registry registry) throws IOException {
    JsonNode body = request.body();
    if (!body.path("schemaType").asText("AVRO").equals("AVRO")) {
      throw unsupported(ApiError.INVALID_SCHEMA, "any schemaType but AVRO");
    }
    for (String field : List.of("metadata", "ruleSet")) {
      if (isSet(body.path(field))) {
        throw unsupported(ApiError.INVALID_SCHEMA, field);
      }
    }
    if (!body.path("schema").isTextual()) {
      throw new ApiException(
          ApiError.INVALID_SCHEMA, "The body needs \"schema\": an Avro schema, as a string.");
    }
    List<Reference> references = Reference.listIn(body);
    if (!references.isEmpty()) {
      registry.catchUpIfPossible();
    }
    return new Additions(registry.catalog())
        .read(body.path("schema").textValue(), references, request.flag("normalize"));
  }

  /** Clients send null, false, [] or {} for the features that they do not use. */
  static boolean isSet(JsonNode value) {
    return value.isBoolean()
        ? value.booleanValue()
        : !value.isEmpty() || (value.isValueNode() && !value.isNull());
  }

  static int versionNumber(String text) {
    if (text.equals("latest") || text.equals("-1")) {
      return Reference.LATEST;
    }
    return number(text)
        .filter(number -> number > 0)
        .orElseThrow(
            () ->
                new ApiException(
                    ApiError.INVALID_VERSION,
                    "A version is \"latest\" or a number from 1 to 2147483647."));
  }

  static Optional<Integer> number(String text) {
    try {
      return Optional.of(Integer.parseInt(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  static Scope scope(Request request) {
    if (request.flag("deletedOnly")) {
      return Scope.SOFT_DELETED;
    }
    return request.flag("deleted") ? Scope.ALL : Scope.LIVE;
  }

  static Stream<Version> withSubjectPrefix(Request request, List<Version> versions) {
    // Confluent's own default, ":*:", means every context.
    String prefix = request.parameter("subjectPrefix").orElse("").replaceFirst("^:[*.]:", "");
    return versions.stream().filter(version -> version.subject().name().startsWith(prefix));
  }

  /** The part that {@code offset} and {@code limit} ask for. A negative limit is none. */
  static <T> List<T> page(Request request, Stream<T> all) {
    int limit = count(request, "limit", -1);
    return all.skip(Math.max(0, count(request, "offset", 0)))
        .limit(limit < 0 ? Long.MAX_VALUE : limit)
        .toList();
  }

  private static int count(Request request, String name, int fallback) {
    return number(request.parameter(name).orElse(String.valueOf(fallback)))
        .orElseThrow(() -> new ApiException(ApiError.BAD_REQUEST, name + " must be a number."));
  }

  static ObjectNode describe(Version version) {
    return Json.MAPPER
        .createObjectNode()
        .put("subject", version.subject().name())
        .put("version", version.number())
        .put("id", version.id())
        .setAll(describe(version.schema()));
  }

  static ObjectNode describe(SchemaText schema) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("schema", schema.json());
    return schema.references().isEmpty()
        ? json
        : json.set("references", Reference.toJson(schema.references()));
  }

  /** The schema itself, and not a string that holds it. */
  static JsonNode bare(SchemaText schema) {
    return Json.MAPPER.getNodeFactory().rawValueNode(new RawValue(schema.json()));
  }

  static ApiException unsupported(ApiError error, String feature) {
    return new ApiException(error, "This registry does not support " + feature + ".");
  }
}
