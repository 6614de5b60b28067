package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** The part of Confluent's API under /config and /compatibility. */
final class CompatibilityRoutes {
  private final Registry registry;
  private final Catalog catalog;

  CompatibilityRoutes(Registry registry) {
    this.registry = registry;
    this.catalog = registry.catalog();
  }

  List<Route> routes() {
    return List.of(
        Route.of("GET", "config", request -> describe(catalog.defaultLevel())),
        Route.of("PUT", "config", this::setDefaultLevel),
        Route.of("DELETE", "config", request -> resetDefaultLevel()),
        Route.of("GET", "config/*", this::subjectLevel),
        Route.of("PUT", "config/*", this::setSubjectLevel),
        Route.of("DELETE", "config/*", this::removeSubjectLevel),
        Route.of("POST", "compatibility/subjects/*/versions", this::test),
        Route.of("POST", "compatibility/subjects/*/versions/*", this::test));
  }

  private Object subjectLevel(Request request) {
    Subject subject = new Subject(request.path().get(1));
    return describe(
        request.flag("defaultToGlobal")
            ? catalog.levelInForce(subject)
            : catalog.level(subject).orElseThrow(() -> NotFound.level(subject)));
  }

  private Object setDefaultLevel(Request request) throws IOException {
    Compatibility level = levelIn(request.body());
    registry.update(() -> new DefaultLevel(level));
    return Map.of("compatibility", level);
  }

  private Object setSubjectLevel(Request request) throws IOException {
    SubjectLevel change =
        new SubjectLevel(new Subject(request.path().get(1)), levelIn(request.body()));
    registry.update(() -> change);
    return Map.of("compatibility", String.valueOf(change.level()));
  }

  private Object resetDefaultLevel() {
    AtomicReference<Compatibility> old = new AtomicReference<>();
    registry.update(
        () -> {
          old.set(catalog.defaultLevel());
          return new DefaultLevel(Catalog.FIRST_DEFAULT);
        });
    return describe(old);
  }

  private Object removeSubjectLevel(Request request) {
    Subject subject = new Subject(request.path().get(1));
    AtomicReference<Compatibility> old = new AtomicReference<>();
    registry.update(
        () -> {
          old.set(catalog.level(subject).orElseThrow(() -> NotFound.subject(subject)));
          return new SubjectLevel(subject, null);
        });
    return describe(old);
  }

  private Object test(Request request) throws IOException {
    Subject subject = new Subject(request.path().get(2));
    SchemaText schema = ApiForms.schemaIn(request, registry);
    registry.catchUpIfPossible();
    List<String> objections =
        new Additions(catalog).objections(subject, schema, rivals(subject, request));
    ObjectNode answer = Json.MAPPER.createObjectNode().put("is_compatible", objections.isEmpty());
    if (request.flag("verbose")) {
      objections.stream().map(Answer::brief).forEach(answer.putArray("messages")::add);
    }
    return answer;
  }

  /** Anything may follow the latest version of a subject that has none. */
  private List<Version> rivals(Subject subject, Request request) {
    if (request.path().size() == 4) {
      return catalog.history(subject, Scope.LIVE);
    }
    int number = ApiForms.versionNumber(request.path().get(4));
    Optional<Version> version = catalog.version(subject, number, Scope.LIVE);
    if (version.isEmpty() && number != Reference.LATEST) {
      throw NotFound.version(number);
    }
    return version.stream().toList();
  }

  private static Compatibility levelIn(JsonNode body) {
    for (Map.Entry<String, JsonNode> field : body.properties()) {
      if (!field.getKey().equals("compatibility") && ApiForms.isSet(field.getValue())) {
        throw ApiForms.unsupported(ApiError.UNSUPPORTED, "the setting \"" + field.getKey() + "\"");
      }
    }
    return Compatibility.named(body.path("compatibility").asText());
  }

  private static Object describe(Object level) {
    return Map.of("compatibilityLevel", level.toString());
  }
}
