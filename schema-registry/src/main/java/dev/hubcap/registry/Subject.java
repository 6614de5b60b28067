package dev.hubcap.registry;

/** The name under which a schema's versions are kept. */
record Subject(String name) {
  private static final int MAX_LENGTH = 2000;

  /** What a decoder puts in place of bad bytes, which would give different names one subject. */
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  Subject {
    if (name.isEmpty()
        || name.length() > MAX_LENGTH
        || name.chars().anyMatch(c -> Character.isISOControl(c) || c == REPLACEMENT_CHARACTER)) {
      throw new ApiException(
          ApiError.INVALID_SUBJECT,
          "A subject is 1 to %d characters in UTF-8, none of them a control character."
              .formatted(MAX_LENGTH));
    }
  }
}
