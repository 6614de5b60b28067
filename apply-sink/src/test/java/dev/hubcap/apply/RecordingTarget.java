package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.Progress;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A node with one keyed table, that notes what apply asks of it. */
final class RecordingTarget implements ApplyTarget, TableWriter.Keyed, ErrorQueue {
  final Map<String, Row> rows = new TreeMap<>();
  final List<Long> commits = new ArrayList<>();
  final List<Change> reports = new ArrayList<>();
  final List<Writes> written = new ArrayList<>();
  final Map<Long, List<Change>> parked = new TreeMap<>();

  /** Sees each row that is inserted, and may throw. */
  Consumer<Row> constraint = row -> {};

  Request request;

  private final List<Runnable> uncommitted = new ArrayList<>();
  private Progress progress = new Progress(0, 0, 0);

  @Override
  public Progress progress() {
    return progress;
  }

  @Override
  public boolean copyHeld(TableName table, boolean fromHub, long scn, Commit commit) {
    return false;
  }

  @Override
  public Optional<TableWriter> table(TableVersion version) {
    return Optional.of(this);
  }

  @Override
  public void truncate(List<TableName> tables, boolean restartIdentity) {
    throw NodeException.refused("No right to truncate.");
  }

  @Override
  public void define(List<String> steps) {
    throw NodeException.refused("No right to define.");
  }

  @Override
  public void yieldToLocalWriters() {
    // There are none.
  }

  @Override
  public void report(List<Change> more) {
    uncommitted.add(() -> reports.addAll(more));
  }

  @Override
  public void waitForLocks() { // There are none.
  }

  @Override
  public boolean holds(TableName table) {
    return false;
  }

  @Override
  public void supersede(TableName table) {
    throw new AssertionError("Nothing is emptied here.");
  }

  @Override
  public boolean isSuperseded(long scn, TableName table) {
    return false;
  }

  @Override
  public ErrorQueue errorQueue() {
    return this;
  }

  @Override
  public void commit(Progress next) {
    uncommitted.forEach(Runnable::run);
    uncommitted.clear();
    progress = next;
    commits.add(next.scn());
  }

  @Override
  public void rollback() {
    uncommitted.clear();
  }

  @Override
  public void close() {
    rollback();
  }

  @Override
  public List<Row> lock(Collection<Row> keys) {
    return keys.stream().map(key -> rows.get(key.text(0))).filter(Objects::nonNull).toList();
  }

  @Override
  public void write(Writes writes) {
    writes.inserts().forEach(constraint);
    uncommitted.add(
        () -> {
          written.add(writes);
          writes.deletes().forEach(row -> rows.remove(row.text(0)));
          writes.updates().forEach(update -> rows.put(update.after().text(0), update.after()));
          writes.inserts().forEach(row -> rows.put(row.text(0), row));
        });
  }

  @Override
  public void writeByReplacing(Writes writes) {
    write(writes);
  }

  @Override
  public boolean mayRepeatOnTheWay(Writes writes) {
    return false;
  }

  @Override
  public boolean attempt(Runnable writing) {
    writing.run();
    return true;
  }

  @Override
  public void park(long scn, String origin, Commit commit, NodeException refusal) {
    uncommitted.add(() -> parked.put(scn, new ArrayList<>()));
  }

  @Override
  public void append(long scn, List<Change> changes, Set<TableName> tables) {
    uncommitted.add(() -> parked.get(scn).addAll(changes));
  }

  @Override
  public void explain(long scn, NodeException refusal, TableVersion table, List<Row> arriving) {
    // No refusal here is for a duplicate.
  }

  @Override
  public Optional<Request> request() {
    return Optional.ofNullable(request);
  }

  @Override
  public void read(long scn, Consumer<List<Change>> parts) {
    parts.accept(parked.get(scn));
  }

  @Override
  public void remove(long scn) {
    uncommitted.add(() -> parked.remove(scn));
    uncommitted.add(() -> request = null);
  }

  @Override
  public void keep(long scn, NodeException refusal) {
    uncommitted.add(() -> request = null);
  }
}
