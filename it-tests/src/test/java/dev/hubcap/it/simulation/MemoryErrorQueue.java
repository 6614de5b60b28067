package dev.hubcap.it.simulation;

import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A simulated node's parked transactions, as one session's transaction changes them. */
final class MemoryErrorQueue implements ErrorQueue {
  private final Database node;
  private final List<Runnable> uncommitted = new ArrayList<>();

  MemoryErrorQueue(Database node) {
    this.node = node;
  }

  @Override
  public void park(long scn, String origin, Commit commit, NodeException refusal) {
    uncommitted.add(() -> node.parked.put(scn, new ArrayList<>()));
  }

  @Override
  public void append(long scn, List<Change> changes, Set<TableName> tables) {
    uncommitted.add(() -> node.parked.get(scn).add(changes));
  }

  @Override
  public void explain(long scn, NodeException refusal, TableVersion table, List<Row> arriving) {
    // No refusal here is for a duplicate.
  }

  @Override
  public boolean holds(TableName table) {
    return false; // The simulated bag only takes inserts.
  }

  @Override
  public void supersede(
      TableName
          table) { // Only a bag's rows can be superseded, and the simulated one is never emptied.
  }

  @Override
  public boolean isSuperseded(long scn, TableName table) {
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
    node.parked.get(scn).forEach(parts);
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
    uncommitted.forEach(Runnable::run);
    uncommitted.clear();
  }

  void rollback() {
    uncommitted.clear();
  }
}
