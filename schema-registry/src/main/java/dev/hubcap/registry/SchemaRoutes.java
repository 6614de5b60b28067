package dev.hubcap.registry;

import dev.hubcap.registry.Event.Version;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The part of Confluent's API under /schemas, and what it says of the registry as a whole. */
final class SchemaRoutes {
  private final Registry registry;
  private final Catalog catalog;

  SchemaRoutes(Registry registry) {
    this.registry = registry;
    this.catalog = registry.catalog();
  }

  List<Route> routes() {
    return List.of(
        Route.of("GET", "schemas", this::all),
        Route.of("GET", "schemas/types", request -> List.of("AVRO")),
        Route.of("GET", "schemas/ids/*", request -> ApiForms.describe(schema(request))),
        Route.of("GET", "schemas/ids/*/schema", request -> ApiForms.bare(schema(request))),
        Route.of("GET", "schemas/ids/*/subjects", this::subjects),
        Route.of("GET", "schemas/ids/*/versions", this::versions),
        Route.of("GET", "contexts", request -> List.of(".")),
        Route.of("GET", "mode", request -> Map.of("mode", "READWRITE")),
        Route.of("GET", "mode/*", request -> Map.of("mode", "READWRITE")));
  }

  private Object all(Request request) {
    Scope scope = ApiForms.scope(request);
    List<Version> versions = catalog.versions(scope);
    if (request.flag("latestOnly")) {
      versions =
          versions.stream()
              .map(Version::subject)
              .distinct()
              .flatMap(subject -> catalog.version(subject, Reference.LATEST, scope).stream())
              .toList();
    }
    return ApiForms.page(
        request, ApiForms.withSubjectPrefix(request, versions).map(ApiForms::describe));
  }

  private Object subjects(Request request) {
    return ApiForms.page(
        request, holders(request).map(version -> version.subject().name()).distinct());
  }

  private Object versions(Request request) {
    return ApiForms.page(
        request,
        holders(request).map(version -> ApiForms.describe(version).retain("subject", "version")));
  }

  private Stream<Version> holders(Request request) {
    SchemaText schema = schema(request);
    return catalog.versions(ApiForms.scope(request)).stream()
        .filter(version -> version.schema().equals(schema));
  }

  private SchemaText schema(Request request) {
    String id = request.path().get(2);
    return ApiForms.number(id)
        .flatMap(registry::schema)
        .orElseThrow(
            () -> new ApiException(ApiError.SCHEMA_NOT_FOUND, "Schema " + id + " not found."));
  }
}
