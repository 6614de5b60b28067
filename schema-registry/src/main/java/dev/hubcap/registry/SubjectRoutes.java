package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.registry.Event.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The part of Confluent's API under /subjects. */
final class SubjectRoutes {
  private final Registry registry;
  private final Catalog catalog;
  private final Deletions deletions;

  SubjectRoutes(Registry registry, Deletions deletions) {
    this.registry = registry;
    this.catalog = registry.catalog();
    this.deletions = deletions;
  }

  List<Route> routes() {
    return List.of(
        Route.of("GET", "subjects", this::subjects),
        Route.of("POST", "subjects/*", this::lookUp),
        Route.of("DELETE", "subjects/*", this::deleteSubject),
        Route.of("GET", "subjects/*/versions", this::versionNumbers),
        Route.of("POST", "subjects/*/versions", this::register),
        Route.of("GET", "subjects/*/versions/*", request -> ApiForms.describe(version(request))),
        Route.of("DELETE", "subjects/*/versions/*", this::deleteVersion),
        Route.of(
            "GET",
            "subjects/*/versions/*/schema",
            request -> ApiForms.bare(version(request).schema())),
        Route.of("GET", "subjects/*/versions/*/referencedby", this::referrers));
  }

  private Object subjects(Request request) {
    Scope scope = ApiForms.scope(request);
    return ApiForms.page(
        request,
        ApiForms.withSubjectPrefix(request, catalog.versions(scope))
            .map(Version::subject)
            .distinct()
            // A subject counts as deleted only when all its versions are.
            .filter(
                subject ->
                    scope != Scope.SOFT_DELETED || catalog.history(subject, Scope.LIVE).isEmpty())
            .map(Subject::name));
  }

  private Object lookUp(Request request) throws IOException {
    SchemaText schema = ApiForms.schemaIn(request, registry);
    return find(request, () -> catalog.find(subject(request), schema, ApiForms.scope(request)))
        .map(ApiForms::describe)
        .orElseThrow(
            () -> new ApiException(ApiError.SCHEMA_NOT_FOUND, "The subject has no such schema."));
  }

  private Object versionNumbers(Request request) {
    Scope scope = ApiForms.scope(request);
    find(request, () -> catalog.version(subject(request), Reference.LATEST, scope));
    return ApiForms.page(
        request, catalog.history(subject(request), scope).stream().map(Version::number));
  }

  private Object register(Request request) throws IOException {
    JsonNode body = request.body();
    if (body.path("id").asLong() > 0 || body.path("version").asLong() > 0) {
      throw ApiForms.unsupported(ApiError.INVALID_SCHEMA, "choosing an id or a version");
    }
    return Map.of(
        "id", registry.register(subject(request), ApiForms.schemaIn(request, registry)).id());
  }

  private Version version(Request request) {
    int number = ApiForms.versionNumber(request.path().get(3));
    return find(request, () -> catalog.version(subject(request), number, ApiForms.scope(request)))
        .orElseThrow(() -> NotFound.version(number));
  }

  private Object referrers(Request request) {
    return ApiForms.page(
        request,
        catalog.referrers(version(request), Scope.LIVE).stream()
            .map(Version::id)
            .distinct()
            .sorted());
  }

  private Object deleteSubject(Request request) {
    Subject subject = subject(request);
    return registry.update(() -> deletions.ofSubject(subject, request.flag("permanent"))).numbers();
  }

  private Object deleteVersion(Request request) {
    Subject subject = subject(request);
    int number = ApiForms.versionNumber(request.path().get(3));
    return registry
        .update(() -> deletions.ofVersion(subject, number, request.flag("permanent")))
        .numbers()
        .get(0);
  }

  /** What is missing may just have been written elsewhere. Refuses an unknown subject. */
  private Optional<Version> find(Request request, Supplier<Optional<Version>> search) {
    Optional<Version> found = search.get();
    if (found.isEmpty()) {
      registry.catchUpIfPossible();
      found = search.get();
    }
    Scope scope = ApiForms.scope(request) == Scope.LIVE ? Scope.LIVE : Scope.ALL;
    if (found.isEmpty() && catalog.history(subject(request), scope).isEmpty()) {
      throw NotFound.subject(subject(request));
    }
    return found;
  }

  private static Subject subject(Request request) {
    return new Subject(request.path().get(1));
  }
}
