package dev.hubcap.router.conflict;

import static java.util.Objects.requireNonNull;

import dev.hubcap.api.ConflictResolver;
import dev.hubcap.api.ConflictResolver.Clash;
import dev.hubcap.api.ConflictResolver.Version;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts a clash to a user's resolver, and checks the answer before any node sees it. */
final class UserResolver {
  private final String className;
  private final ConflictResolver resolver;

  UserResolver(String className, ConflictResolver resolver) {
    this.className = className;
    this.resolver = resolver;
  }

  /** At least one version is a row, and at least one of the clashing places has a rival. */
  @Nullable Row ask(Conflict conflict, List<Integer> clashing, @Nullable Row merged) {
    TableVersion table = conflict.table();
    Clash clash = clash(conflict, clashing, merged);
    Optional<Map<String, @Nullable String>> answer;
    try {
      answer = resolver.resolve(clash);
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      // The exception's own message may hold row values, so it stays in the cause.
      throw failure(table, "threw " + e.getClass().getName(), e);
    }
    if (Objects.isNull(answer)) {
      throw failure(table, "returned null in place of an Optional", null);
    }
    if (answer.isEmpty()) {
      return null;
    }
    Row row = toRow(table, answer.get());
    if (!hasKeyOf(table, row, conflict.after()) && !hasKeyOf(table, row, conflict.agreed())) {
      throw failure(table, "changed the row's key", null);
    }
    return row;
  }

  private static Clash clash(Conflict conflict, List<Integer> clashing, @Nullable Row merged) {
    TableVersion table = conflict.table();
    List<String> names = table.columnNames();
    Row keyed = conflict.after() != null ? conflict.after() : requireNonNull(conflict.agreed());
    Set<String> columns = new LinkedHashSet<>(clashing.stream().map(names::get).toList());
    Write rival =
        Merge.rivalsAt(conflict, clashing).stream()
            .reduce((one, other) -> one.isLaterThan(other) ? one : other)
            .orElseThrow();
    return new Clash(
        table.name().schema(),
        table.name().table(),
        byName(table.key(), keyed.select(table.keyPlaces())).orElseThrow(),
        Collections.unmodifiableSet(columns),
        byName(names, conflict.before()),
        version(names, conflict.after(), conflict.write()),
        version(names, conflict.agreed(), rival),
        byName(names, merged));
  }

  private static Version version(List<String> names, @Nullable Row row, Write write) {
    return new Version(
        byName(names, row),
        write.node(),
        Instant.EPOCH.plus(write.timeMicros(), ChronoUnit.MICROS));
  }

  private static Optional<Map<String, @Nullable String>> byName(
      List<String> names, @Nullable Row row) {
    if (row == null) {
      return Optional.empty();
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int place = 0; place < names.size(); place++) {
      values.put(names.get(place), row.text(place));
    }
    return Optional.of(Collections.unmodifiableMap(values));
  }

  private Row toRow(TableVersion table, Map<?, ?> answer) {
    List<String> names = table.columnNames();
    for (Object name : answer.keySet()) {
      if (!(name instanceof String text && names.contains(text))) {
        throw failure(table, "returned the unknown column " + name, null);
      }
    }
    @Nullable String[] texts = new String[names.size()];
    for (int place = 0; place < texts.length; place++) {
      String name = names.get(place);
      Object value = answer.get(name);
      if (!answer.containsKey(name)) {
        throw failure(table, "left out column " + name, null);
      }
      if (value != null && !(value instanceof String text && text.indexOf('\0') < 0)) {
        throw failure(table, "gave column " + name + " a value that is not text", null);
      }
      texts[place] = (String) value;
    }
    return Row.ofText(texts);
  }

  private static boolean hasKeyOf(TableVersion table, Row row, @Nullable Row other) {
    int[] key = table.keyPlaces();
    return other != null && row.select(key).equals(other.select(key));
  }

  private IllegalStateException failure(
      TableVersion table, String what, @Nullable Throwable cause) {
    return new IllegalStateException(
        "The resolver %s %s for table %s. Mend it, or give the table another rule under conflicts, and start Hubcap again. Nothing is lost: the router resumes at this change."
            .formatted(className, what, table.name()),
        cause);
  }
}
