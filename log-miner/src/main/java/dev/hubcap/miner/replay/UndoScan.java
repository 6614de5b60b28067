package dev.hubcap.miner.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.replay.ReplaySql;
import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.filter.Selector;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Goes through history from a mistake to its end, once, and collects what an undo must know: its
 * steps, the later transactions that touched their rows, and what has become of the tables.
 */
final class UndoScan implements AutoCloseable {
  final Tables tables = new Tables();
  final StepSpool steps = new StepSpool();
  final Notes later = new Notes();
  final Notes irreversible = new Notes();

  /** By the ids of the versions that have steps. */
  final Map<Integer, Usage> usages = new LinkedHashMap<>();

  private final ReplaySql sql;
  private final Selector selector;
  private final boolean cascade;
  private final TouchedRows touched = new TouchedRows();
  private final Map<Integer, TableVersion> versions = new HashMap<>();

  /** A transaction's steps wait here, since any of them can show that it builds on the mistake. */
  private final StepSpool undecided = new StepSpool();

  private final Set<String> undecidedNotes = new LinkedHashSet<>();
  private final Set<String> meetings = new LinkedHashSet<>();
  private @Nullable Transaction transaction;
  private long transactions;
  private long lastUndone;

  /**
   * How many steps a version has, and the places of the columns that their undo sets and clears.
   */
  static final class Usage {
    final TableVersion table;
    final BitSet written = new BitSet();
    final BitSet removed = new BitSet();
    long steps;

    Usage(TableVersion table) {
      this.table = table;
    }

    void add(@Nullable Row before, @Nullable Row after) {
      steps++;
      for (int place = 0; place < table.columns().size(); place++) {
        if (before == null || after == null || !before.sameAt(place, after)) {
          written.set(place, written.get(place) || before != null);
          removed.set(place, removed.get(place) || after != null);
        }
      }
    }
  }

  UndoScan(ReplaySql sql, Selector selector, boolean cascade) {
    this.sql = sql;
    this.selector = selector;
    this.cascade = cascade;
  }

  long transactions() {
    return transactions;
  }

  void add(MinedChange change) {
    if (transaction == null || transaction.scn() != change.scn()) {
      endTransaction();
      transaction = change.transaction();
    }
    Operation operation = change.operation();
    if (operation == Operation.CONFLICT) {
      return; // Its outcome is among the changes.
    }
    Partitions.require(change, selector, sql);
    MinedChange chosen = selector.select(change);
    if (change.change() instanceof Change.RowChange row && operation != Operation.EVENT) {
      addRow(change, row, chosen != null);
      return;
    }
    if (chosen != null) {
      irreversible.add(describe(chosen));
    } else if (meets(change)) {
      meetings.add(what(change));
    }
    if (chosen == null && cascade && undecidedNotes.size() < Notes.MOST) {
      undecidedNotes.add(describe(change));
    }
    if (change.change() instanceof Change.Ddl ddl) {
      for (int place = 0; place < ddl.steps().size(); place++) {
        tables.take(
            sql.alteration(ddl.steps().get(place), change.tables().get(place)),
            change.transaction().origin());
      }
    }
  }

  private void addRow(MinedChange change, Change.RowChange row, boolean chosen) {
    TableVersion table = change.table();
    if (tables.absorbs(table)) {
      if (chosen) {
        irreversible.add(
            "SCN %d: the values that DDL gave %s".formatted(change.scn(), table.name()));
      }
      return;
    }
    RowStep step = new RowStep(change.scn(), row.before(), row.after());
    if (chosen) {
      touched.add(table, step);
    } else if (touched.meets(table, step)) {
      meetings.add(what(change));
    }
    if (chosen || cascade) {
      versions.put(row.table(), table);
      tables.notice(table);
      StepSpool.Entry entry = new StepSpool.Entry(row.table(), chosen, step);
      if (cascade) {
        undecided.add(entry);
      } else {
        keep(entry);
      }
    }
  }

  private boolean meets(MinedChange change) {
    if (change.change() instanceof Change.Correction repair) {
      return touched.hasKey(change.table(), repair.key());
    }
    MinedChange emptying =
        change.change() instanceof Change.Ddl ddl
            ? change.keepingPlaces(place -> ddl.steps().get(place).drops())
            : change;
    return emptying != null && emptying.tables().stream().anyMatch(touched::hasRowsOf);
  }

  /** Must also come after the last change. */
  void endTransaction() {
    boolean builds = !meetings.isEmpty();
    if (builds) {
      later.add(Words.of(requireNonNull(transaction)) + ": " + String.join(", ", meetings));
      undecidedNotes.forEach(irreversible::add);
    }
    if (cascade) {
      undecided.drain(
          entry -> {
            if (builds && !entry.chosen()) {
              touched.add(requireNonNull(versions.get(entry.table())), entry.step());
            }
            if (builds || entry.chosen()) {
              keep(entry);
            }
          });
    }
    meetings.clear();
    undecidedNotes.clear();
  }

  private void keep(StepSpool.Entry entry) {
    steps.add(entry);
    usages
        .computeIfAbsent(entry.table(), id -> new Usage(requireNonNull(versions.get(id))))
        .add(entry.step().before(), entry.step().after());
    transactions += entry.step().scn() == lastUndone ? 0 : 1;
    lastUndone = entry.step().scn();
  }

  private static String describe(MinedChange change) {
    return "SCN " + change.scn() + ": " + what(change);
  }

  private static String what(MinedChange change) {
    return (change.change() instanceof Change.Ddl ddl ? ddl.command() : change.operation().name())
        + change.tables().stream()
            .map(table -> table.name().toString())
            .distinct()
            .collect(joining(", ", " ", ""));
  }

  @Override
  public void close() {
    try {
      steps.close();
    } finally {
      undecided.close();
    }
  }
}
