package dev.hubcap.databases.postgres;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step of replicated DDL, as the event triggers write it.
 *
 * @param table the table after the statement; for a drop, as it last was
 * @param before null for a new table
 * @param fills for added columns, the value that existing rows got. Absent if the origin had none
 * @param positions for sequences that are new to the table, the first value not given at the origin
 */
record DefinitionStep(
    Action action,
    TableDescription table,
    @Nullable TableDescription before,
    @Nullable Map<String, @Nullable String> fills,
    @Nullable Map<String, BigDecimal> positions,
    boolean cascade) {

  enum Action {
    /** A table with its columns and nothing else. */
    CREATE,
    ADD_COLUMNS,
    /** Defaults, constraints and indexes, once the values are in place. */
    FINISH,
    DROP,
    /** The step's table has the sequence's name and no columns, and requires the sequence. */
    CREATE_SEQUENCE,
    DROP_SEQUENCE
  }
}
