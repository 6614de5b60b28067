package dev.hubcap.registry;

import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Subjects, versions, ids and levels, and the rules for adding to them. Any thread may read, but
 * only one at a time may call {@link #propose} and {@link #apply}.
 */
final class Catalog {
  private final Map<Integer, SchemaText> schemas = new ConcurrentHashMap<>();
  private final Map<SchemaText, Integer> ids = new ConcurrentHashMap<>();
  private final Map<Subject, List<Version>> histories = new ConcurrentHashMap<>();
  private final Map<Subject, Compatibility> levels = new ConcurrentHashMap<>();
  private volatile Compatibility defaultLevel = Compatibility.BACKWARD;
  private volatile String writer = "";
  private int highestId;

  /** The version that a schema new to this subject would be. Changes nothing. */
  Version propose(Subject subject, SchemaText schema) {
    List<Version> history = history(subject);
    level(subject).orElse(defaultLevel).check(schema, history);
    return new Version(
        subject, history.size() + 1, ids.getOrDefault(schema, highestId + 1), schema);
  }

  void apply(Event event) {
    if (event instanceof Version version) {
      add(version);
    } else if (event instanceof SubjectLevel change) {
      levels.put(change.subject(), change.level());
    } else if (event instanceof DefaultLevel change) {
      defaultLevel = change.level();
    } else {
      writer = ((Takeover) event).writer();
    }
  }

  private void add(Version version) {
    List<Version> history = history(version.subject());
    boolean idFits =
        version.id() == highestId + 1 || version.schema().equals(schemas.get(version.id()));
    if (!idFits || version.number() != history.size() + 1) {
      throw new IllegalStateException(
          "Version %d of subject '%s', with id %d, does not follow from the records before it."
              .formatted(version.number(), version.subject().name(), version.id()));
    }
    highestId = Math.max(highestId, version.id());
    // The id first, so that a reader who sees the version can also fetch its schema.
    schemas.put(version.id(), version.schema());
    ids.put(version.schema(), version.id());
    histories.put(version.subject(), Stream.concat(history.stream(), Stream.of(version)).toList());
  }

  Optional<SchemaText> schema(int id) {
    return Optional.ofNullable(schemas.get(id));
  }

  List<String> subjectNames() {
    return histories.keySet().stream().map(Subject::name).sorted().toList();
  }

  /** Oldest first, and empty for an unknown subject. */
  List<Version> history(Subject subject) {
    return histories.getOrDefault(subject, List.of());
  }

  Optional<Version> find(Subject subject, SchemaText schema) {
    return history(subject).stream().filter(version -> version.schema().equals(schema)).findFirst();
  }

  Optional<Compatibility> level(Subject subject) {
    return Optional.ofNullable(levels.get(subject));
  }

  Compatibility defaultLevel() {
    return defaultLevel;
  }

  /** The instance that took over last. */
  String writer() {
    return writer;
  }
}
