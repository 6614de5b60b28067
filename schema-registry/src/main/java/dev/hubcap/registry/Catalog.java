package dev.hubcap.registry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.Deletion;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One instance's copy of subjects, versions, ids and levels. Any thread may read it. */
final class Catalog {
  static final Compatibility FIRST_DEFAULT = Compatibility.BACKWARD;

  private record Entry(Version version, boolean softDeleted) {}

  private final Map<Integer, SchemaText> schemas = new HashMap<>();
  private final Map<SchemaText, Integer> ids = new HashMap<>();
  private final Map<Integer, Integer> versionsWithId = new HashMap<>();
  private final Map<Subject, NavigableMap<Integer, Entry>> histories =
      new TreeMap<>(Comparator.comparing(Subject::name));
  private final Map<Subject, Compatibility> levels = new HashMap<>();
  private Compatibility defaultLevel = FIRST_DEFAULT;
  private @Nullable Instance master;
  private int highestId;
  private long revision;

  synchronized void apply(Event event) {
    if (event instanceof Version version) {
      add(version);
    } else if (event instanceof Deletion deletion) {
      delete(deletion);
    } else if (event instanceof SubjectLevel change) {
      levels.compute(change.subject(), (subject, old) -> change.level());
    } else if (event instanceof DefaultLevel change) {
      defaultLevel = change.level();
    } else {
      master = ((Takeover) event).master();
    }
    revision++;
    notifyAll();
  }

  private void add(Version version) {
    if (!version.equals(next(version.subject(), version.schema()))) {
      throw outOfOrder(version.subject(), version.number());
    }
    highestId = Math.max(highestId, version.id());
    schemas.put(version.id(), version.schema());
    ids.put(version.schema(), version.id());
    versionsWithId.merge(version.id(), 1, Integer::sum);
    histories
        .computeIfAbsent(version.subject(), subject -> new TreeMap<>())
        .put(version.number(), new Entry(version, false));
  }

  private void delete(Deletion deletion) {
    NavigableMap<Integer, Entry> history = entries(deletion.subject());
    for (int number : deletion.numbers()) {
      Entry entry = history.get(number);
      if (entry == null) {
        throw outOfOrder(deletion.subject(), number);
      }
      if (deletion.permanent()) {
        history.remove(number);
        release(entry.version());
      } else {
        history.put(number, new Entry(entry.version(), true));
      }
    }
    if (history.isEmpty()) {
      histories.remove(deletion.subject());
    }
    if (deletion.wholeSubject()) {
      levels.remove(deletion.subject());
    }
  }

  /** An id that nothing holds is gone for good, since the highest id never falls. */
  private void release(Version version) {
    if (versionsWithId.merge(version.id(), -1, Integer::sum) == 0) {
      versionsWithId.remove(version.id());
      schemas.remove(version.id());
      ids.remove(version.schema());
    }
  }

  private static IllegalStateException outOfOrder(Subject subject, int number) {
    return new IllegalStateException(
        "The record about version %d of subject '%s' does not follow from the records before it."
            .formatted(number, subject.name()));
  }

  /** The version that a schema would be, if it were added now. */
  synchronized Version next(Subject subject, SchemaText schema) {
    NavigableMap<Integer, Entry> history = entries(subject);
    return new Version(
        subject,
        history.isEmpty() ? 1 : history.lastKey() + 1,
        ids.getOrDefault(schema, highestId + 1),
        schema);
  }

  synchronized Optional<SchemaText> schema(int id) {
    return Optional.ofNullable(schemas.get(id));
  }

  /** By subject, and oldest first. */
  synchronized List<Version> versions(Scope scope) {
    return histories.keySet().stream().flatMap(name -> history(name, scope).stream()).toList();
  }

  /** Oldest first, and empty for an unknown subject. */
  synchronized List<Version> history(Subject subject, Scope scope) {
    return entries(subject).values().stream()
        .filter(entry -> scope.includes(entry.softDeleted()))
        .map(Entry::version)
        .toList();
  }

  /** The number may be {@link Reference#LATEST}. */
  synchronized Optional<Version> version(Subject subject, int number, Scope scope) {
    return number == Reference.LATEST
        ? history(subject, scope).stream().reduce((older, newer) -> newer)
        : Optional.ofNullable(entries(subject).get(number))
            .filter(entry -> scope.includes(entry.softDeleted()))
            .map(Entry::version);
  }

  /** The newest version that holds the schema. */
  synchronized Optional<Version> find(Subject subject, SchemaText schema, Scope scope) {
    int id = ids.getOrDefault(schema, 0);
    return history(subject, scope).stream()
        .filter(version -> version.id() == id)
        .reduce((older, newer) -> newer);
  }

  List<Version> referrers(Version target, Scope scope) {
    return versions(scope).stream()
        .filter(
            version ->
                version.schema().references().stream()
                    .anyMatch(
                        reference ->
                            reference.version() == target.number()
                                && reference.subject().equals(target.subject())))
        .toList();
  }

  private NavigableMap<Integer, Entry> entries(Subject subject) {
    return histories.getOrDefault(subject, Collections.emptyNavigableMap());
  }

  synchronized Optional<Compatibility> level(Subject subject) {
    return Optional.ofNullable(levels.get(subject));
  }

  synchronized Compatibility defaultLevel() {
    return defaultLevel;
  }

  synchronized Compatibility levelInForce(Subject subject) {
    return levels.getOrDefault(subject, defaultLevel);
  }

  /** The instance that took over last. */
  synchronized Optional<Instance> master() {
    return Optional.ofNullable(master);
  }

  /** How many events have been applied. Copies with the same revision are equal. */
  synchronized long revision() {
    return revision;
  }

  /** Returns whether the revision was reached in time. */
  synchronized boolean awaitRevision(long wanted, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (revision < wanted && deadline - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return revision >= wanted;
  }
}
