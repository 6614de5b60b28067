package dev.hubcap.registry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A decision already made. Replaying events in order rebuilds the registry, and decides nothing.
 */
sealed interface Event {
  /** A subject's new version. It repeats the schema even if the id is known, to stand alone. */
  record Version(Subject subject, int number, int id, SchemaText schema) implements Event {}

  /**
   * A soft deletion hides versions, and their ids still resolve. A permanent one forgets them.
   *
   * @param wholeSubject if so, the subject's level goes too
   */
  record Deletion(Subject subject, List<Integer> numbers, boolean permanent, boolean wholeSubject)
      implements Event {}

  /** Without a level, the subject follows the default again. */
  record SubjectLevel(Subject subject, @Nullable Compatibility level) implements Event {}

  record DefaultLevel(Compatibility level) implements Event {}

  /**
   * From here on, only this writer may write.
   *
   * @param master absent from the records of releases that had one instance
   */
  record Takeover(String writer, @Nullable Instance master) implements Event {}
}
