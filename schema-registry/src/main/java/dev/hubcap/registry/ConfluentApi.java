package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Translates between Confluent's REST API and the registry. */
final class ConfluentApi {
  private final Registry registry;
  private final Catalog catalog;

  ConfluentApi(Registry registry) {
    this.registry = registry;
    this.catalog = registry.catalog();
  }

  List<Route> routes() {
    return List.of(
        Route.of("GET", "schemas/ids/*", this::schemaById),
        Route.of("GET", "subjects", this::subjects),
        Route.of("POST", "subjects/*", this::lookUp),
        Route.of("GET", "subjects/*/versions", this::versionNumbers),
        Route.of("POST", "subjects/*/versions", this::register),
        Route.of("GET", "subjects/*/versions/*", this::version),
        Route.of("GET", "config", request -> describe(catalog.defaultLevel())),
        Route.of("PUT", "config", this::setDefaultLevel),
        Route.of("GET", "config/*", this::subjectLevel),
        Route.of("PUT", "config/*", this::setSubjectLevel));
  }

  private Object schemaById(Request request) {
    String id = request.path().get(2);
    return positiveNumber(id)
        .flatMap(registry::schema)
        .map(schema -> Map.of("schema", schema.json()))
        .orElseThrow(
            () -> new ApiException(ApiError.SCHEMA_NOT_FOUND, "Schema " + id + " not found."));
  }

  private Object subjects(Request request) {
    String prefix = request.parameter("subjectPrefix").orElse("");
    return catalog.subjectNames().stream().filter(name -> name.startsWith(prefix)).toList();
  }

  private Object lookUp(Request request) throws IOException {
    SchemaText schema = schemaIn(request, request.body());
    return catalog
        .find(knownSubject(request), schema)
        .map(ConfluentApi::describe)
        .orElseThrow(
            () -> new ApiException(ApiError.SCHEMA_NOT_FOUND, "The subject has no such schema."));
  }

  private Object versionNumbers(Request request) {
    return catalog.history(knownSubject(request)).stream().map(Version::number).toList();
  }

  private Object register(Request request) throws IOException {
    JsonNode body = request.body();
    if (body.path("id").asLong() > 0 || body.path("version").asLong() > 0) {
      throw unsupported(ApiError.INVALID_SCHEMA, "choosing an id or a version");
    }
    return Map.of("id", registry.register(subject(request), schemaIn(request, body)).id());
  }

  private Object version(Request request) {
    String wanted = request.path().get(3);
    boolean latest = wanted.equals("latest") || wanted.equals("-1");
    Optional<Integer> number = positiveNumber(wanted);
    if (!latest && number.isEmpty()) {
      throw new ApiException(
          ApiError.INVALID_VERSION, "A version is \"latest\" or a number from 1 to 2147483647.");
    }
    List<Version> history = catalog.history(knownSubject(request));
    int index = number.orElse(history.size()) - 1;
    if (index >= history.size()) {
      throw new ApiException(ApiError.VERSION_NOT_FOUND, "Version " + wanted + " not found.");
    }
    return describe(history.get(index));
  }

  private Object subjectLevel(Request request) {
    Subject subject = subject(request);
    Optional<Compatibility> level = catalog.level(subject);
    if (level.isEmpty() && !request.flag("defaultToGlobal")) {
      throw new ApiException(
          ApiError.NO_SUBJECT_LEVEL,
          "Subject '" + subject.name() + "' has no compatibility level of its own.");
    }
    return describe(level.orElse(catalog.defaultLevel()));
  }

  private Object setDefaultLevel(Request request) throws IOException {
    Compatibility level = levelIn(request.body());
    registry.setDefaultLevel(level);
    return Map.of("compatibility", level);
  }

  private Object setSubjectLevel(Request request) throws IOException {
    Compatibility level = levelIn(request.body());
    registry.setLevel(subject(request), level);
    return Map.of("compatibility", level);
  }

  private static Subject subject(Request request) {
    return new Subject(request.path().get(1));
  }

  private Subject knownSubject(Request request) {
    Subject subject = subject(request);
    if (catalog.history(subject).isEmpty()) {
      throw new ApiException(
          ApiError.SUBJECT_NOT_FOUND, "Subject '" + subject.name() + "' not found.");
    }
    return subject;
  }

  private static SchemaText schemaIn(Request request, JsonNode body) {
    if (!body.path("schemaType").asText("AVRO").equals("AVRO")) {
      throw unsupported(ApiError.INVALID_SCHEMA, "any schemaType but AVRO");
    }
    for (String field : List.of("references", "metadata", "ruleSet")) {
      if (isSet(body.path(field))) {
        throw unsupported(ApiError.INVALID_SCHEMA, field);
      }
    }
    if (request.flag("normalize")) {
      throw unsupported(ApiError.INVALID_SCHEMA, "normalize=true");
    }
    if (!body.path("schema").isTextual()) {
      throw new ApiException(
          ApiError.INVALID_SCHEMA, "The body needs \"schema\": an Avro schema, as a string.");
    }
    return SchemaText.of(body.path("schema").textValue());
  }

  private static Compatibility levelIn(JsonNode body) {
    for (Map.Entry<String, JsonNode> field : body.properties()) {
      if (!field.getKey().equals("compatibility") && isSet(field.getValue())) {
        throw unsupported(ApiError.UNSUPPORTED, "the setting \"" + field.getKey() + "\"");
      }
    }
    return Compatibility.named(body.path("compatibility").asText());
  }

  /** Clients send null, false, [] or {} for the features that they do not use. */
  private static boolean isSet(JsonNode value) {
    return value.isBoolean()
        ? value.booleanValue()
        : !value.isEmpty() || (value.isValueNode() && !value.isNull());
  }

  private static Optional<Integer> positiveNumber(String text) {
    try {
      return Optional.of(Integer.parseInt(text)).filter(number -> number > 0);
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static Object describe(Version version) {
    return Json.MAPPER
        .createObjectNode()
        .put("subject", version.subject().name())
        .put("version", version.number())
        .put("id", version.id())
        .put("schema", version.schema().json());
  }

  private static Object describe(Compatibility level) {
    return Map.of("compatibilityLevel", level);
  }

  private static ApiException unsupported(ApiError error, String feature) {
    return new ApiException(error, "This registry does not support " + feature + ".");
  }
}
