package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.Alteration;
import dev.hubcap.databases.replay.Purpose;
import dev.hubcap.databases.replay.ReplaySql;
import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.filter.Selector;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Turns changes into the SQL that makes them again. Transactions are the caller's business. */
final class RedoWriter {
  private static final String BASELINE = "(baseline)";

  private final ReplaySql sql;
  private final Tables tables;
  private final Consumer<String> out;
  private final Runs runs;

  RedoWriter(ReplaySql sql, Tables tables, boolean byTable, Consumer<String> out) {
    this.sql = sql;
    this.tables = tables;
    this.out = out;
    this.runs = new Runs(sql, Purpose.REDO, byTable, out);
  }

  /** Returns how many rows it wrote. */
  long add(BaselineFile baseline, Selector selector) {
    List<TableVersion> all = baseline.tables();
    List<TableVersion> wanted = all.stream().filter(selector::selects).toList();
    Transaction copy =
        new Transaction(
            baseline.scn(), BASELINE, null, null, new Commit(0, 0, baseline.takenMicros()));
    Runs inserts = new Runs(sql, Purpose.BASELINE, false, out);
    long[] rows = {0};
    baseline.forEach(
        change -> {
          if (change instanceof Change.Ddl whole) {
            inserts.flush();
            Change.Ddl ddl = sql.narrow(whole, wanted);
            ddl.steps().stream()
                .filter(step -> step.table() >= 0)
                .forEach(
                    step -> tables.take(sql.alteration(step, all.get(step.table())), BASELINE));
            out.accept(sql.ddl(ddl, Purpose.BASELINE));
          } else if (change instanceof Change.RowChange row
              && selector.select(MinedChange.of(copy, null, row, all::get)) != null) {
            inserts.add(all.get(row.table()), new RowStep(baseline.scn(), null, row.after()));
            rows[0]++;
          }
        });
    inserts.flush();
    tables.recall(baseline);
    return rows[0];
  }

  void add(MinedChange mined) {
    Change change = mined.change();
    if (change instanceof Change.RowChange row) {
      addRow(mined, row);
    } else if (change instanceof Change.Correction repair) {
      addRepair(mined, repair);
    } else if (change instanceof Change.Truncate truncate) {
      List<TableName> names = new ArrayList<>();
      for (int place = 0; place < truncate.tables().size(); place++) {
        Fit fit =
            tables.fit(
                truncate.tables().get(place), mined.tables().get(place), Fit.Use.REDO_CHANGE);
        if (fit.fate() != Fit.Fate.DROPPED) {
          names.add(fit.table().name());
        }
      }
      empty(names, truncate.restartIdentity());
    } else {
      addDdl(mined, (Change.Ddl) change);
    }
  }

  void flush() {
    runs.flush();
  }

  private void addRow(MinedChange mined, Change.RowChange row) {
    Fit fit =
        tables.fit(
            row.table(),
            mined.table(),
            row.before() == null ? Fit.Use.REDO_INSERT : Fit.Use.REDO_CHANGE);
    RowStep step = fit.step(new RowStep(mined.scn(), row.before(), row.after()));
    if (step != null && isDue(fit, step)) {
      runs.add(fit.table(), step);
    }
  }

  private void addRepair(MinedChange mined, Change.Correction repair) {
    Fit fit = tables.fit(repair.table(), mined.table(), Fit.Use.REDO_CHANGE);
    if (fit.fate() == Fit.Fate.FITS && !fit.table().isBag()) {
      runs.flush();
      runs.expect(fit.table());
      out.accept(sql.repair(mined.scn(), fit.table(), repair.key(), fit.row(repair.agreed())));
    }
  }

  /** Nodes pass over a row of a dropped table too, and park one that a conversion overtook. */
  private boolean isDue(Fit fit, RowStep step) {
    if (fit.fate() == Fit.Fate.CONVERTED) {
      out.accept(sql.passOver(fit.table(), step));
    }
    return fit.fate() == Fit.Fate.FITS;
  }

  private void addDdl(MinedChange mined, Change.Ddl ddl) {
    runs.flushAndForget();
    List<Change.DdlStep> due = new ArrayList<>();
    List<TableName> emptiedAgain = new ArrayList<>();
    for (int place = 0; place < ddl.steps().size(); place++) {
      Change.DdlStep step = ddl.steps().get(place);
      TableVersion table = mined.tables().get(place);
      Alteration alteration = sql.alteration(step, table);
      if (tables.take(alteration, mined.transaction().origin())) {
        due.add(step);
      } else if (alteration instanceof Alteration.OfTable done
          && done.stage() == Alteration.Stage.EMPTIES) {
        Fit fit = tables.fit(step.table(), table, Fit.Use.REDO_CHANGE);
        if (fit.fate() == Fit.Fate.FITS) {
          emptiedAgain.add(fit.table().name());
        }
      }
    }
    empty(emptiedAgain, false);
    out.accept(sql.ddl(new Change.Ddl(ddl.command(), due), Purpose.REDO));
  }

  private void empty(List<TableName> names, boolean restartIdentity) {
    if (!names.isEmpty()) {
      runs.flush();
      out.accept(sql.truncate(names, restartIdentity));
    }
  }
}
