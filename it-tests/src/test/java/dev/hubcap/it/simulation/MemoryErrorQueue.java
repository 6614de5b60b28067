package dev.hubcap.it.simulation;

import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A simulated node's parked transactions, as one session's transaction changes them. */
final class MemoryErrorQueue implements ErrorQueue {
  private final Database node;
  private final Map<Long, List<List<Change>>> parking = new HashMap<>();
  private final List<Runnable> uncommitted = new ArrayList<>();

  MemoryErrorQueue(Database node) {
    this.node = node;
  }

  @Override
  public void park(long scn, String origin, Commit commit, NodeException refusal) {
    parking.put(scn, new ArrayList<>());
  }

  @Override
  public void append(long scn, List<Change> changes, Set<TableVersion> tables) {
    parking.get(scn).add(changes);
  }

  /** The simulated operator resumes apply at once, and never discards. */
  @Override
  public void haltAt(long scn) {
    parking.remove(scn);
  }

  @Override
  public Optional<Halt> halt() {
    return Optional.empty();
  }

  @Override
  public void pass(long scn) {
    throw new AssertionError("No halt is kept.");
  }

  @Override
  public Entry entry(long scn) {
    return new Entry("", Instant.EPOCH, false);
  }

  @Override
  public void keepEvents(long scn) {
    throw new AssertionError("No simulated node publishes events.");
  }

  @Override
  public boolean awaitsRows(long scn) {
    return false;
  }

  @Override
  public void explain(long scn, NodeException refusal, TableVersion table, List<Row> arriving) {
    // No refusal here is for a duplicate.
  }

  @Override
  public boolean holds(String tableId) {
    return false; // The simulated bag only takes inserts.
  }

  @Override
  public void supersede(
      String
          tableId) { // Only a bag's rows can be superseded, and the simulated one is never emptied.
  }

  @Override
  public boolean isSuperseded(long scn, String tableId) {
    return false;
  }

  @Override
  public Optional<Request> request() {
    return node.retries.isEmpty()
        ? Optional.empty()
        : Optional.of(new Request(false, List.copyOf(node.retries)));
  }

  @Override
  public void read(long scn, Consumer<List<Change>> parts) {
    parking.getOrDefault(scn, node.parked.get(scn)).forEach(parts);
  }

  @Override
  public void remove(long scn) {
    uncommitted.add(() -> node.parked.remove(scn));
    uncommitted.add(() -> node.retries.remove(scn));
  }

  @Override
  public void keep(long scn, NodeException refusal) {
    uncommitted.add(() -> node.retries.remove(scn));
  }

  void commit() {
    node.parked.putAll(parking);
    uncommitted.forEach(Runnable::run);
    rollback();
  }

  void rollback() {
    parking.clear();
    uncommitted.clear();
  }
}
