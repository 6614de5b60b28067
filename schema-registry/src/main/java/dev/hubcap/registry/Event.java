package dev.hubcap.registry;

/**
 * A decision already made. Replaying events in order rebuilds the registry, and decides nothing.
 */
sealed interface Event {
  /** A subject's new version. It repeats the schema even if the id is known, to stand alone. */
  record Version(Subject subject, int number, int id, SchemaText schema) implements Event {}

  record SubjectLevel(Subject subject, Compatibility level) implements Event {}

  record DefaultLevel(Compatibility level) implements Event {}

  /** An instance has started, and from here on is the only one that may write. */
  record Takeover(String writer) implements Event {}
}
