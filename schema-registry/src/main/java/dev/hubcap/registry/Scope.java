package dev.hubcap.registry;

/** Which versions a question is about. */
enum Scope {
  LIVE,
  SOFT_DELETED,
  ALL;

  boolean includes(boolean softDeleted) {
    return this == ALL || softDeleted == (this == SOFT_DELETED);
  }
}
