package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.List;

/** A named type that a schema uses, and the version of another subject that defines it. */
record Reference(String name, Subject subject, int version) {
  /** Stands for the newest version in a request, and is never stored. */
  static final int LATEST = -1;

  static List<Reference> listIn(JsonNode owner) {
    JsonNode list = owner.path("references");
    if (!list.isArray() && !list.isNull() && !list.isMissingNode()) {
      throw malformed();
    }
    return list.valueStream().map(Reference::fromJson).toList();
  }

  static ArrayNode toJson(List<Reference> references) {
    ArrayNode list = Json.MAPPER.createArrayNode();
    references.forEach(
        reference ->
            list.addObject()
                .put("name", reference.name)
                .put("subject", reference.subject.name())
                .put("version", reference.version));
    return list;
  }

  private static Reference fromJson(JsonNode json) {
    if (!json.path("name").isTextual()
        || !json.path("subject").isTextual()
        || !json.path("version").isInt()) {
      throw malformed();
    }
    return new Reference(
        json.path("name").textValue(),
        new Subject(json.path("subject").textValue()),
        json.path("version").intValue());
  }

  private static ApiException malformed() {
    return new ApiException(
        ApiError.INVALID_SCHEMA,
        "\"references\" must be a list of objects, each with a name, a subject and a version.");
  }
}
