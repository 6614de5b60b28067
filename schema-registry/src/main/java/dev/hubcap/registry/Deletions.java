package dev.hubcap.registry;

import dev.hubcap.registry.Event.Deletion;
import dev.hubcap.registry.Event.Version;
import java.util.List;
import java.util.function.Predicate;

/** The rules for deleting: softly first, and never from under a schema that refers to it. */
final class Deletions {
  private final Catalog catalog;
  private final Predicate<String> ownSubjects;

  /** The ids of the deployment's own subjects must resolve for ever. */
  Deletions(Catalog catalog, Predicate<String> ownSubjects) {
    this.catalog = catalog;
    this.ownSubjects = ownSubjects;
  }

  Deletion ofSubject(Subject subject, boolean permanent) {
    List<Version> all = catalog.history(subject, Scope.ALL);
    List<Version> live = catalog.history(subject, Scope.LIVE);
    if (all.isEmpty()) {
      throw NotFound.subject(subject);
    }
    if (permanent && !live.isEmpty()) {
      throw notYet(ApiError.SUBJECT_NOT_SOFT_DELETED, "Subject '" + subject.name() + "'");
    }
    if (!permanent && live.isEmpty()) {
      throw already(ApiError.SUBJECT_SOFT_DELETED, "Subject '" + subject.name() + "'");
    }
    return of(subject, permanent ? all : live, permanent, true);
  }

  Deletion ofVersion(Subject subject, int number, boolean permanent) {
    if (catalog.history(subject, Scope.ALL).isEmpty()) {
      throw NotFound.subject(subject);
    }
    Version version =
        catalog
            .version(subject, number, permanent ? Scope.ALL : Scope.LIVE)
            .or(() -> catalog.version(subject, number, Scope.ALL))
            .orElseThrow(() -> NotFound.version(number));
    boolean live = catalog.version(subject, version.number(), Scope.LIVE).isPresent();
    if (permanent && live) {
      throw notYet(ApiError.VERSION_NOT_SOFT_DELETED, name(version));
    }
    if (!permanent && !live) {
      throw already(ApiError.VERSION_SOFT_DELETED, name(version));
    }
    return of(subject, List.of(version), permanent, false);
  }

  private Deletion of(Subject subject, List<Version> versions, boolean permanent, boolean whole) {
    if (permanent && ownSubjects.test(subject.name())) {
      throw new ApiException(
          ApiError.NOT_PERMITTED,
          "Hubcap's records may use the ids of subject '%s', so it can only be deleted softly."
              .formatted(subject.name()));
    }
    for (Version version : versions) {
      // A soft-deleted schema is still served by id, so it needs what it refers to.
      for (Version referrer : catalog.referrers(version, permanent ? Scope.ALL : Scope.LIVE)) {
        if (!versions.contains(referrer)) {
          throw new ApiException(
              ApiError.STILL_REFERENCED,
              "%s refers to version %d. Delete that first."
                  .formatted(name(referrer), version.number()));
        }
      }
    }
    return new Deletion(subject, versions.stream().map(Version::number).toList(), permanent, whole);
  }

  private static String name(Version version) {
    return "Version %d of subject '%s'".formatted(version.number(), version.subject().name());
  }

  private static ApiException notYet(ApiError error, String what) {
    return new ApiException(error, what + " must first be deleted without permanent=true.");
  }

  private static ApiException already(ApiError error, String what) {
    return new ApiException(error, what + " was soft deleted. Add permanent=true to forget it.");
  }
}
