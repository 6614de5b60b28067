package dev.hubcap.registry;

/** Refusals of what the catalog lacks. */
final class NotFound {
  private NotFound() {}

  static ApiException subject(Subject subject) {
    return new ApiException(
        ApiError.SUBJECT_NOT_FOUND, "Subject '" + subject.name() + "' not found.");
  }

  static ApiException version(int number) {
    return new ApiException(ApiError.VERSION_NOT_FOUND, "Version " + number + " not found.");
  }

  static ApiException level(Subject subject) {
    return new ApiException(
        ApiError.NO_SUBJECT_LEVEL,
        "Subject '" + subject.name() + "' has no compatibility level of its own.");
  }
}
