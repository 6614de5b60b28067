package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.Progress;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.function.Predicate;

/**
 * Applies a node's topic through one session. Many source transactions may share a commit, and one
 * is never split. After any failure it is thrown away with its session, and the next one goes on
 * from the progress that the database holds.
 */
final class Applier implements AutoCloseable {
  // Small enough that locks are held for a fraction of PostgreSQL's default deadlock_timeout.
  private static final int COMMIT_ROWS = 5_000;
  private static final long FLUSH_HEAP_BYTES = 24L * 1024 * 1024;

  private final ApplyTarget target;
  private final Dictionary dictionary;
  private final long singlyThrough;
  private final PendingRows pending;
  private final ChangeReader reader = new ChangeReader();
  private Progress reached;
  private long lastBegun;
  private int nextChunk;
  private long rowsOfOpenTransaction;
  private boolean holdsTableLocks;

  /** Transactions up to the given SCN each get a commit of their own. */
  Applier(ApplyTarget target, Dictionary dictionary, long singlyThrough) {
    this.target = target;
    this.dictionary = dictionary;
    this.singlyThrough = singlyThrough;
    this.pending = new PendingRows(target);
    this.reached = target.progress();
    this.lastBegun = reached.scn();
  }

  Progress committed() {
    return target.progress();
  }

  /** The SCN of the latest transaction that this has touched. */
  long lastBegun() {
    return lastBegun;
  }

  boolean isInsideTransaction() {
    return nextChunk > 0;
  }

  void apply(long offset, RoutedRecord record) {
    requireNoGap(offset, record);
    for (RoutedChunk routed : record.chunks()) {
      if (routed.scn() > reached.scn()) {
        applyChunk(record, routed, routed.scn() == record.lastScn() ? offset + 1 : offset);
      }
    }
  }

  /** Commits the transactions that are whole, unless a large one is under way. */
  void commit() {
    if (!isInsideTransaction() && !reached.equals(target.progress())) {
      pending.flush();
      target.commit(reached);
      holdsTableLocks = false;
    }
  }

  void requireAlive() {
    target.requireAlive();
  }

  /** Reading starts at an exact offset, so even an apparent repeat means a different history. */
  private void requireNoGap(long offset, RoutedRecord record) {
    RoutedChunk first = record.chunks().get(0);
    boolean partlyApplied =
        offset == reached.resumeOffset()
            && record.chunks().stream().anyMatch(routed -> routed.scn() == reached.scn());
    if (record.previous() != reached.scn() && !partlyApplied) {
      throw new GapException(
          "it follows SCN %d, but the node has applied SCN %d"
              .formatted(record.previous(), reached.scn()));
    }
    if (first.chunk().index() != nextChunk || (isInsideTransaction() && first.scn() != lastBegun)) {
      throw new GapException(
          "it is chunk %d of SCN %d, but chunk %d is due"
              .formatted(first.chunk().index(), first.scn(), nextChunk));
    }
  }

  private void applyChunk(RoutedRecord record, RoutedChunk routed, long resumeOffset) {
    Chunk chunk = routed.chunk();
    if (!chunk.last()) {
      commit(); // What is whole should not wait, with its locks, for a large transaction.
    }
    lastBegun = routed.scn();
    Predicate<TableVersion> isNew =
        table -> !target.copyHeld(table.name(), record.tag() == null, routed.scn(), chunk.commit());
    for (Change change : reader.read(chunk)) {
      if (change instanceof Change.RowChange row) {
        TableVersion table = dictionary.version(row.table());
        if (isNew.test(table)) {
          pending.add(table, new Incoming(routed.scn(), record.origin(), row));
          rowsOfOpenTransaction++;
        }
      } else {
        applyToTables(change, isNew);
      }
    }
    if (pending.heapBytes() >= FLUSH_HEAP_BYTES) {
      pending.flush();
    }
    nextChunk = chunk.last() ? 0 : chunk.index() + 1;
    if (chunk.last()) {
      reached =
          new Progress(routed.scn(), resumeOffset, reached.appliedRows() + rowsOfOpenTransaction);
      rowsOfOpenTransaction = 0;
      if (holdsTableLocks
          || routed.scn() <= singlyThrough
          || reached.appliedRows() - committed().appliedRows() >= COMMIT_ROWS) {
        commit();
      }
    }
  }

  private void applyToTables(Change change, Predicate<TableVersion> isNew) {
    pending.flush();
    holdsTableLocks = true;
    if (change instanceof Change.Truncate truncate) {
      target.truncate(
          truncate.tables().stream()
              .map(dictionary::version)
              .filter(isNew)
              .map(TableVersion::name)
              .toList(),
          truncate.restartIdentity());
    } else {
      target.define(
          ((Change.Ddl) change)
              .steps().stream()
                  .filter(step -> isNew.test(dictionary.version(step.table())))
                  .map(Change.DdlStep::description)
                  .toList());
    }
  }

  @Override
  public void close() {
    target.close();
  }
}
