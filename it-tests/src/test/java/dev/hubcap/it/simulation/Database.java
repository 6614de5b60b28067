package dev.hubcap.it.simulation;

import dev.hubcap.databases.Progress;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** What one simulated node has committed. */
final class Database {
  final String name;
  final List<Transaction> log = new ArrayList<>();
  final Map<Row, Integer> receipts = new HashMap<>();
  final NavigableMap<Long, List<List<Change>>> parked = new TreeMap<>();

  /** The parked transactions that an operator wants retried. */
  final NavigableSet<Long> retries = new TreeSet<>();

  Map<Tables.Key, Row> rows = new HashMap<>();
  Progress progress = new Progress(0, 0, 0);

  /** What this node's copy of the hub held. */
  long copiedScn;

  long copiedHubPosition;

  /** Whether apply's open transaction holds locks, for which local writers wait. */
  boolean locked;

  /** The rows that a constraint of this node alone keeps apply from writing. */
  Predicate<Row> refuses = row -> false;

  /** What its rules make of a row of the hub's; null if it does not get it. */
  UnaryOperator<Row> share = row -> row;

  boolean mayTruncate = true;

  private final LongSupplier clock;
  private final Trace trace;

  /** A commit as capture sees it. Positions count from 1. */
  record Transaction(Commit commit, List<Change> changes) {}

  Database(String name, LongSupplier clock, Trace trace) {
    this.name = name;
    this.clock = clock;
    this.trace = trace;
  }

  Map<Tables.Key, Row> shareOf(Map<Tables.Key, Row> whole) {
    Map<Tables.Key, Row> part = new HashMap<>();
    whole.forEach((key, row) -> part.compute(key, (unused, none) -> share.apply(row)));
    return part;
  }

  void append(List<Change> changes) {
    long position = log.size() + 1L;
    log.add(
        new Transaction(new Commit(position, position, clock.getAsLong()), List.copyOf(changes)));
    trace.add(() -> name + " commits " + position + " " + changes);
  }

  /** Writes a row as the application does, and returns the change for the log. */
  Change write(int table, Row before, Row after) {
    if (before != null) {
      rows.remove(Tables.Key.of(table, before));
    }
    if (after != null) {
      rows.put(Tables.Key.of(table, after), after);
    }
    return new Change.RowChange(table, before, after);
  }
}
