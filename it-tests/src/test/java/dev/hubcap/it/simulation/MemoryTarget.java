package dev.hubcap.it.simulation;

import static dev.hubcap.it.simulation.Violation.Guarantee.WHOLE_AND_IN_ORDER;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.Event;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.Progress;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;

/** Apply's session on a simulated node. Nothing shows there until it commits. */
final class MemoryTarget implements ApplyTarget {
  private final Database node;
  private final SplittableRandom random;
  private final DoubleSupplier faultRate;
  private final MemoryErrorQueue errors;
  private final List<Change> reports = new ArrayList<>();
  private final List<Row> receipts = new ArrayList<>();
  private Map<Tables.Key, Row> rows;

  MemoryTarget(Database node, SplittableRandom random, DoubleSupplier faultRate) {
    this.node = node;
    this.random = random;
    this.faultRate = faultRate;
    this.errors = new MemoryErrorQueue(node);
  }

  @Override
  public Progress progress() {
    return node.progress;
  }

  @Override
  public boolean copyHeld(String tableId, boolean fromHub, long scn, Commit commit) {
    return fromHub ? commit.position() <= node.copiedHubPosition : scn <= node.copiedScn;
  }

  @Override
  public Optional<TableWriter> table(TableVersion version) {
    return Optional.of(
        version.isBag() ? new Receipts() : new KeyedRows(Tables.idOf(version.name())));
  }

  @Override
  public void truncate(List<TableVersion> tables, boolean restartIdentity) {
    tables.forEach(
        table -> locked().keySet().removeIf(key -> key.table() == Tables.idOf(table.name())));
  }

  @Override
  public TableVersion withoutDroppedColumns(TableVersion version) {
    return version;
  }

  @Override
  public Optional<TableVersion> ownVersion(TableVersion version) {
    return Optional.of(Tables.DICTIONARY.version(Tables.idOf(version.name())));
  }

  @Override
  public List<Row> defaults(TableVersion own, TableVersion narrower, int count) {
    Row zeros =
        Row.ofText(
            own.columnIds().stream()
                .map(id -> narrower.columnIds().contains(id) ? null : "0")
                .toArray(String[]::new));
    return Collections.nCopies(count, zeros);
  }

  @Override
  public boolean hasEventHandler() {
    return false;
  }

  @Override
  public void deliver(List<Event> events) {
    throw new AssertionError("No simulated node publishes events: " + events);
  }

  @Override
  public void define(List<String> steps) {
    throw new AssertionError("No simulated node runs DDL: " + steps);
  }

  @Override
  public void yieldToLocalWriters() {
    maybeFail(NodeException.Kind.CONTENDED);
  }

  @Override
  public void report(List<Change> more) {
    reports.addAll(more);
  }

  @Override
  public void waitForLocks() { // Contention here comes by chance, not by waiting.
  }

  @Override
  public ErrorQueue errorQueue() {
    return errors;
  }

  @Override
  public void commit(Progress progress) {
    maybeFail(NodeException.Kind.UNAVAILABLE);
    Violation.unless(
        progress.scn() >= node.progress.scn(),
        WHOLE_AND_IN_ORDER,
        () -> node.name + " went back to " + progress);
    for (Row receipt : receipts) {
      Violation.unless(
          Collections.frequency(receipts, receipt) % Tables.number(receipt, 1) == 0,
          WHOLE_AND_IN_ORDER,
          () -> node.name + " commits a part of the transaction with receipt " + receipt);
      node.receipts.merge(receipt, 1, Integer::sum);
    }
    node.rows = rows == null ? node.rows : rows;
    node.progress = progress;
    errors.commit();
    if (!reports.isEmpty()) {
      node.append(List.copyOf(reports));
    }
    rollback();
    maybeFail(NodeException.Kind.UNAVAILABLE); // Committed, but apply never hears so.
  }

  @Override
  public void rollback() {
    rows = null;
    node.locked = false;
    reports.clear();
    receipts.clear();
    errors.rollback();
  }

  @Override
  public void close() {
    rollback();
  }

  private Map<Tables.Key, Row> locked() {
    if (rows == null) {
      rows = new HashMap<>(node.rows);
      node.locked = true;
    }
    return rows;
  }

  private void maybeFail(NodeException.Kind kind) {
    if (random.nextDouble() < faultRate.getAsDouble()) {
      throw new NodeException(kind, "A passing fault.", null);
    }
  }

  private void check(Row row) {
    if (node.refuses.test(row)) {
      throw NodeException.refused("A constraint forbids the row.");
    }
  }

  private final class KeyedRows implements TableWriter.Keyed {
    private final int table;
    private final boolean orderMatters = random.nextBoolean();

    KeyedRows(int table) {
      this.table = table;
    }

    @Override
    public List<Row> lock(Collection<Row> keys) {
      maybeFail(NodeException.Kind.CONTENDED);
      return keys.stream()
          .map(key -> locked().get(Tables.Key.of(table, key)))
          .filter(Objects::nonNull)
          .toList();
    }

    @Override
    public List<Row> updateWhereAsExpected(List<TableWriter.Update> updates) {
      List<Row> written = new ArrayList<>();
      for (TableWriter.Update update : orderMatters ? List.<TableWriter.Update>of() : updates) {
        BitSet changed = update.changedPlaces();
        Row held = locked().get(Tables.Key.of(table, update.before()));
        if (held != null
            && changed.stream().allMatch(place -> held.sameAt(place, update.before()))) {
          Row next =
              Row.build(
                  held.size(), place -> (changed.get(place) ? update.after() : held).value(place));
          replace(held, held, next);
          written.add(next);
        }
      }
      return written;
    }

    @Override
    public void write(TableWriter.Writes writes) {
      writes.deletes().forEach(row -> replace(row, row, null));
      writes.updates().forEach(update -> replace(update.before(), update.before(), update.after()));
      writes.inserts().forEach(row -> replace(row, null, row));
    }

    @Override
    public void writeByReplacing(TableWriter.Writes writes) {
      write(writes);
    }

    @Override
    public boolean mayRepeatOnTheWay(TableWriter.Writes writes) {
      return writes.updates().size() + writes.inserts().size() > 1 && orderMatters;
    }

    @Override
    public boolean attempt(Runnable writing) {
      Map<Tables.Key, Row> savepoint = new HashMap<>(locked());
      writing.run();
      boolean kept = random.nextBoolean();
      rows = kept ? rows : savepoint;
      return kept;
    }

    private void replace(Row key, Row before, Row after) {
      if (after != null) {
        check(after);
      }
      Row held = locked().get(Tables.Key.of(table, key));
      if (!Objects.equals(held, before)) {
        throw new IllegalStateException("Apply takes " + held + " for " + before);
      }
      locked().compute(Tables.Key.of(table, key), (unused, old) -> after);
    }
  }

  private final class Receipts implements TableWriter.Bag {
    @Override
    public Map<Row, Integer> remove(Map<Row, Integer> copies) {
      throw new AssertionError("No simulated node deletes a receipt: " + copies);
    }

    @Override
    public void add(List<Row> added) {
      added.forEach(MemoryTarget.this::check);
      receipts.addAll(added);
    }
  }
}
