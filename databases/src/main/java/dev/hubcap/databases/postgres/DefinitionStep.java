package dev.hubcap.databases.postgres;

import dev.hubcap.databases.postgres.TableDescription.Column;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One step of replicated DDL, as the event triggers write it.
 *
 * @param table the table after the statement; for a drop, as it last was
 * @param before null for a new table
 * @param role the one that ran the statement; null for Hubcap's user or a superuser
 * @param path that role's search path
 * @param fills for added columns, what to put in existing rows. Absent if the origin had none
 * @param positions for sequences that are new to the table, the first value not given at the origin
 * @param droppedConstraints tells one that was replaced from one that is only spelt anew
 */
record DefinitionStep(
    Action action,
    TableDescription table,
    @Nullable TableDescription before,
    @Nullable String role,
    List<String> path,
    Map<String, @Nullable String> fills,
    Map<String, BigDecimal> positions,
    List<String> droppedConstraints,
    boolean cascade) {

  enum Action {
    /** A table with its columns and nothing else. */
    CREATE,
    /** Of the table, its schema or a column. */
    RENAME,
    /** Drops, adds and retypes columns, and keeps the rows. */
    ALTER_COLUMNS,
    /** The same where USING has converted values. It empties the table, and all rows follow. */
    RELOAD,
    /** For columns whose values have another text, since their type has changed. */
    NEW_IDS,
    /** Defaults, constraints, indexes, parents and settings, once the values are in place. */
    FINISH,
    DROP,
    /** Not sent: the first copy's step, in which the hub's definition prevails. */
    COPY
  }

  DefinitionStep {
    path = Objects.requireNonNullElse(path, List.of());
    fills = Objects.requireNonNullElse(fills, Map.of());
    positions = Objects.requireNonNullElse(positions, Map.of());
    droppedConstraints = Objects.requireNonNullElse(droppedConstraints, List.of());
  }

  /** Runs as the table's owner. */
  static DefinitionStep copying(TableDescription table) {
    return new DefinitionStep(
        Action.COPY,
        table,
        null,
        table.ownedByHubcap() || table.ownedBySuperuser() ? null : table.owner(),
        List.of(table.schema(), "public"),
        Map.of(),
        Map.of(),
        List.of(),
        false);
  }

  boolean isCopy() {
    return action == Action.COPY;
  }

  /** The same step, with both descriptions changed alike. */
  DefinitionStep map(UnaryOperator<TableDescription> change) {
    return new DefinitionStep(
        action,
        change.apply(table),
        before == null ? null : change.apply(before),
        role,
        path,
        fills,
        positions,
        droppedConstraints,
        cascade);
  }

  /** The column before the statement. It goes by number, since USING gives a column a new id. */
  Optional<Column> earlier(Column column) {
    return before == null ? Optional.empty() : before.columnByNumber(column.number());
  }
}
