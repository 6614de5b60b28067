package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Row;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One item of a transaction. Tables are named by their version's id in the dictionary. A null row
 * is an absent one, and a bag's rows have an empty key.
 */
public sealed interface Change {
  /** The ids of the table versions that a change names, in its own order. */
  static List<Integer> tablesOf(Change change) {
    if (change instanceof RowChange row) {
      return List.of(row.table());
    } else if (change instanceof Truncate truncate) {
      return truncate.tables();
    } else if (change instanceof Ddl ddl) {
      return ddl.steps().stream().map(DdlStep::table).toList();
    } else if (change instanceof Correction correction) {
      return List.of(correction.table());
    } else if (change instanceof RowReport report) {
      return List.of(report.table());
    } else if (change instanceof Ask ask) {
      return List.of(ask.table());
    } else if (change instanceof Conflict conflict) {
      return List.of(conflict.table());
    } else if (change instanceof Marker || change instanceof Copying) {
      return List.of();
    }
    throw new IllegalArgumentException("The tables are unknown of " + change.getClass());
  }

  /**
   * An insert, an update or a delete.
   *
   * @param additive set by the router: the places of columns that move by their difference
   * @param groups set by the router: the places of columns that are set together or not at all
   */
  record RowChange(
      int table,
      @Nullable Row before,
      @Nullable Row after,
      List<Integer> additive,
      List<List<Integer>> groups)
      implements Change {
    public RowChange {
      if (before == null && after == null) {
        throw new IllegalArgumentException("A row change has a row before it or after it.");
      }
    }

    public RowChange(int table, @Nullable Row before, @Nullable Row after) {
      this(table, before, after, List.of(), List.of());
    }
  }

  record Truncate(List<Integer> tables, boolean restartIdentity) implements Change {}

  /** What one statement did to definitions. The command is its kind, such as CREATE TABLE. */
  record Ddl(String command, List<DdlStep> steps) implements Change {}

  /** The description is JSON that only the origin's engine package understands. */
  record DdlStep(int table, boolean drops, String description) {}

  /** From the router: sets a row that is as expected. With equal rows it is only a check. */
  record Correction(int table, Row key, @Nullable Row expected, @Nullable Row agreed)
      implements Change {}

  /**
   * From a node: what it holds for a row.
   *
   * @param scn how far the node had applied messages about the row when it looked
   */
  record RowReport(
      Reason reason, int table, Row key, @Nullable Row found, @Nullable Row wanted, long scn)
      implements Change {}

  /** In the order of Chunk.avsc. */
  enum Reason {
    /** The row did not end as its last message wanted. */
    MISSED,
    /** A parked transaction holds the row. Only the key is given. */
    PARKED,
    /** That transaction is being retried, and the row is as found. */
    RETRIED,
    /** That transaction was discarded, and the row stays as found. */
    DISCARDED,
    /**
     * Every node should hold the keyed row as found here. For a bag it is this node that should
     * lose one copy of the row found, or gain one of the row wanted.
     */
    REPAIR,
    /**
     * From the hub, for an {@link Ask}: the row is as found, in the hub's own version. If defaults
     * were asked for, the row wanted holds them.
     */
    ANSWER,
    /**
     * From a spoke that has rules for the table: it holds the row found, in its own version, and is
     * to get what they make of the hub's.
     */
    STRAY
  }

  /**
   * From the router to the hub: report the whole row that has this key. The table is a version with
   * the hub's ids, which may lack columns.
   *
   * @param defaults whether to work out, once, what a new row would get in the columns that it
   *     lacks
   */
  record Ask(int table, Row key, boolean defaults) implements Change {}

  /** From a node: it has applied through this SCN, and has reported every miss up to it. */
  record Marker(long scn) implements Change {}

  /** Through the hub's log: a node is about to copy the hub, or its snapshot has been taken. */
  record Copying(String node, boolean snapshotTaken) implements Change {}

  /**
   * An entry of the conflict log: the origin wrote or held the incoming row, while the existing one
   * was agreed.
   *
   * @param kind such as {@code update/delete}, the incoming write first, or {@code drift}
   * @param rival the node that wrote the existing row, where that is known
   */
  record Conflict(
      int table,
      Row key,
      String kind,
      String rule,
      String origin,
      @Nullable Row before,
      @Nullable Row incoming,
      @Nullable String rival,
      @Nullable Row existing,
      @Nullable Row result)
      implements Change {
    /** Where both sides wrote the same, nothing had to change, so the existing row was kept. */
    public String outcome() {
      if (Objects.equals(result, existing)) {
        return "existing kept";
      }
      return Objects.equals(result, incoming) ? "incoming won" : "merged";
    }
  }
}
