package dev.hubcap.registry;

import dev.hubcap.registry.Event.Version;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;

/** The rules for adding a version: its references resolve, and its subject's level allows it. */
final class Additions {
  private static final int MOST_DEPENDENCIES = 200;

  private final Catalog catalog;

  Additions(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Validates what a client sent, with each reference fixed to a version. */
  SchemaText read(String submitted, List<Reference> references, boolean normalize) {
    List<Reference> fixed =
        references.stream()
            .map(
                reference ->
                    reference.version() == Reference.LATEST
                        ? new Reference(
                            reference.name(),
                            reference.subject(),
                            target(reference, Scope.LIVE).number())
                        : reference)
            .toList();
    List<SchemaText> dependencies = dependencies(fixed);
    SchemaText schema = SchemaText.of(submitted, fixed, dependencies);
    return normalize ? schema.normalized(dependencies) : schema;
  }

  /** The version that a schema new to this subject would be. Changes nothing. */
  Version propose(Subject subject, SchemaText schema) {
    if (!schema.references().isEmpty()) {
      // They may have been deleted, or even replaced, since the schema was read.
      schema.references().forEach(reference -> target(reference, Scope.LIVE));
      SchemaText.of(schema.json(), schema.references(), dependencies(schema.references()));
    }
    List<String> objections = objections(subject, schema, catalog.history(subject, Scope.LIVE));
    if (!objections.isEmpty()) {
      throw new ApiException(ApiError.INCOMPATIBLE, objections.get(0));
    }
    return catalog.next(subject, schema);
  }

  List<String> objections(Subject subject, SchemaText schema, List<Version> earlier) {
    return catalog.levelInForce(subject).objections(schema, earlier, this::parse);
  }

  private Schema parse(SchemaText schema) {
    return schema.parse(dependencies(schema.references()));
  }

  private List<SchemaText> dependencies(List<Reference> references) {
    Set<SchemaText> found = new LinkedHashSet<>();
    collect(references, found);
    return List.copyOf(found);
  }

  /** There is no cycle, since a version can only refer to older ones. */
  private void collect(List<Reference> references, Set<SchemaText> found) {
    for (Reference reference : references) {
      SchemaText schema = target(reference, Scope.ALL).schema();
      if (!found.contains(schema)) {
        collect(schema.references(), found);
        found.add(schema);
      }
      if (found.size() > MOST_DEPENDENCIES) {
        throw new ApiException(
            ApiError.INVALID_SCHEMA,
            "Invalid schema: its references lead to over %d schemas.".formatted(MOST_DEPENDENCIES));
      }
    }
  }

  private Version target(Reference reference, Scope scope) {
    return catalog
        .version(reference.subject(), reference.version(), scope)
        .orElseThrow(
            () ->
                new ApiException(
                    ApiError.INVALID_SCHEMA,
                    "Invalid schema: it refers to version %d of subject '%s'. Register that first."
                        .formatted(reference.version(), reference.subject().name())));
  }
}
