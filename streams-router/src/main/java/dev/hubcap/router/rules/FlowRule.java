package dev.hubcap.router.rules;

import dev.hubcap.router.conflict.TableGlob;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a {@code send} or {@code receive} list. Tables and columns have the hub's names.
 *
 * @param place where the file has it, for messages
 * @param table a pattern; null in a rule for events, and in one for all that has a tag
 * @param event a pattern for the types of events
 * @param tag in hex. The rule is then only for transactions that have it
 * @param when the rows for which {@code skip} holds; null for all
 */
public record FlowRule(
    String place,
    @Nullable String table,
    @Nullable String event,
    @Nullable String tag,
    @Nullable String where,
    List<Operation> skip,
    @Nullable String when,
    Columns columns,
    Renames renames) {

  /** The columns that a rule takes away, rewrites or adds. */
  public record Columns(
      List<String> drop,
      Map<String, String> mask,
      Map<String, Added> add,
      @Nullable Transformer transformer) {
    public static final Columns NONE = new Columns(List.of(), Map.of(), Map.of(), null);

    /** Those that get another value. */
    public List<String> rewritten() {
      return Stream.concat(
              mask.keySet().stream(),
              transformer == null ? Stream.empty() : transformer.columns().stream())
          .toList();
    }
  }

  /** A column's SQL type as the server prints it, and its expression. */
  public record Added(String type, String value) {}

  /** A user's class, and the columns that it rewrites. */
  public record Transformer(String className, String jar, List<String> columns) {}

  /** The spoke's names. */
  public record Renames(
      @Nullable String schema, @Nullable String table, Map<String, String> columns) {
    public static final Renames NONE = new Renames(null, null, Map.of());
  }

  /** Whether the rule is for a table of this name. Events are no table that a pattern can match. */
  public boolean matches(TableName name) {
    if (name.equals(TableVersion.EVENTS.name())) {
      return table == null;
    }
    return event == null && (table == null || new TableGlob(table).matches(name));
  }

  boolean holdsUnder(@Nullable Tag userTag) {
    return tag == null || (userTag != null && tag.equals(userTag.hex()));
  }

  /** Whether nothing at all of its tables passes. */
  public boolean skipsAll() {
    return tag == null && event == null && when == null && skip.size() == Operation.values().length;
  }

  /** A rule that only renames, from the other side: for the names that it gives, back to these. */
  public Optional<FlowRule> inverted() {
    if (table == null || where != null || !skip.isEmpty() || !columns.equals(Columns.NONE)) {
      return Optional.empty();
    }
    String[] parts = table.split("\\.", 2);
    Map<String, String> back = new TreeMap<>();
    renames.columns().forEach((from, to) -> back.put(to, from));
    return Optional.of(
        new FlowRule(
            place,
            Objects.requireNonNullElse(renames.schema(), parts[0])
                + "."
                + Objects.requireNonNullElse(renames.table(), parts[1]),
            null,
            null,
            null,
            skip,
            null,
            columns,
            new Renames(
                renames.schema() == null ? null : parts[0],
                renames.table() == null ? null : parts[1],
                back)));
  }

  FlowRule withoutSkip() {
    return new FlowRule(place, table, event, tag, where, List.of(), null, columns, renames);
  }

  FlowRule onlySkip() {
    return new FlowRule(place, table, event, tag, null, skip, when, Columns.NONE, Renames.NONE);
  }

  FlowRule withoutPlace() {
    return new FlowRule("", table, event, tag, where, skip, when, columns, renames);
  }
}
