package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.Purpose;
import dev.hubcap.databases.replay.ReplaySql;
import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Gathers steps on one table into runs of bounded size, which cost less than a statement each. */
final class Runs {
  private static final int MOST_STEPS = 1_000;

  /** Each run on a table with no key can take a pass over it. */
  private static final int MOST_BAG_STEPS = 50_000;

  private static final long MOST_BYTES = 4 << 20;
  private static final int BYTES_PER_COLUMN = 8;

  private final ReplaySql sql;
  private final Purpose purpose;
  private final boolean byTable;
  private final Consumer<String> out;
  private final Map<String, Run> runs = new LinkedHashMap<>();
  private final Set<TableVersion> checked = new HashSet<>();
  private long bytes;

  private record Run(TableVersion table, List<RowStep> steps) {}

  /**
   * Gives the SQL to the consumer.
   *
   * @param byTable whether steps on different tables may change places. With triggers off, nobody
   *     can tell within a transaction
   */
  Runs(ReplaySql sql, Purpose purpose, boolean byTable, Consumer<String> out) {
    this.sql = sql;
    this.purpose = purpose;
    this.byTable = byTable;
    this.out = out;
  }

  void add(TableVersion table, RowStep step) {
    Run run = runs.get(table.id());
    if (run == null ? !byTable : !run.table().equals(table)) {
      flush();
    }
    run = runs.computeIfAbsent(table.id(), id -> new Run(table, new ArrayList<>()));
    run.steps().add(step);
    bytes += step.byteCount() + (long) BYTES_PER_COLUMN * table.columns().size();
    if (bytes >= MOST_BYTES
        || run.steps().size() >= (table.isBag() ? MOST_BAG_STEPS : MOST_STEPS)) {
      flush();
    }
  }

  /** Writes the table's check, unless that has been done since the last DDL. */
  void expect(TableVersion table) {
    if (checked.add(table)) {
      out.accept(sql.expect(table));
    }
  }

  void flush() {
    for (Run run : runs.values()) {
      expect(run.table());
      if (purpose == Purpose.UNDO) {
        ScnRange scns =
            new ScnRange(run.steps().get(run.steps().size() - 1).scn(), run.steps().get(0).scn());
        out.accept("\n" + sql.comment(scns.toString()));
      }
      out.accept(sql.rows(run.table(), run.steps(), purpose));
    }
    runs.clear();
    bytes = 0;
  }

  /** Must come before DDL. */
  void flushAndForget() {
    flush();
    checked.clear();
  }
}
