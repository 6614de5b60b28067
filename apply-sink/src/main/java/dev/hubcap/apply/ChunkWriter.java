package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.Progress;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;

/** Writes chunks, in order, into the target's open transaction. */
final class ChunkWriter {
  private static final long FLUSH_HEAP_BYTES = 24L * 1024 * 1024;

  private final ApplyTarget target;
  private final Dictionary dictionary;
  private final Refusals refusals;
  private final Parking parking;
  private final PendingRows pending;
  private final ChangeReader reader = new ChangeReader();
  private long rows;
  private boolean holdsTableLocks;

  ChunkWriter(ApplyTarget target, Dictionary dictionary, Refusals refusals, Parking parking) {
    this.target = target;
    this.dictionary = dictionary;
    this.refusals = refusals;
    this.parking = parking;
    this.pending = new PendingRows(target);
  }

  /** Whether DDL or a truncation has run, after which the commit should not wait. */
  boolean holdsTableLocks() {
    return holdsTableLocks;
  }

  void write(RoutedRecord record, RoutedChunk routed) {
    IntPredicate isNew =
        table ->
            !target.copyHeld(
                dictionary.version(table).name(),
                record.isFromHub(),
                routed.scn(),
                routed.chunk().commit());
    List<Change> changes =
        reader.read(routed.chunk()).stream()
            .filter(change -> Message.tableOf(change).stream().allMatch(isNew))
            .toList();
    Optional<NodeException> refusal = refusals.against(routed.scn());
    if (refusal.isPresent()) {
      parking.park(record.origin(), routed, changes, refusal.get());
      return;
    }
    if (routed.chunk().index() == 0 && refusals.isStarving(routed.scn())) {
      target.waitForLocks();
    }
    for (Change change : changes) {
      OptionalInt table = Message.tableOf(change);
      if (table.isPresent()) {
        pending.add(routed.scn(), table.getAsInt(), dictionary.version(table.getAsInt()), change);
        rows += change instanceof Change.RowChange ? 1 : 0;
      } else {
        writeToTables(change, isNew);
      }
    }
    if (pending.heapBytes() >= FLUSH_HEAP_BYTES) {
      pending.flush();
    }
  }

  /** The marker commits with the rows and their misses, so no crash can part them. */
  void commit(long scn, long resumeOffset) {
    pending.flush();
    target.report(List.of(new Change.Marker(scn)));
    target.commit(new Progress(scn, resumeOffset, target.progress().appliedRows() + rows));
    reset();
  }

  void rollback() {
    reset();
    target.rollback();
  }

  private void reset() {
    pending.clear();
    rows = 0;
    holdsTableLocks = false;
  }

  private void writeToTables(Change change, IntPredicate isNew) {
    pending.flush();
    holdsTableLocks = true;
    if (change instanceof Change.Truncate truncate) {
      List<TableName> tables =
          truncate.tables().stream()
              .filter(isNew::test)
              .map(table -> dictionary.version(table).name())
              .toList();
      target.truncate(tables, truncate.restartIdentity());
      tables.forEach(target.errorQueue()::supersede);
    } else if (change instanceof Change.Ddl ddl) {
      List<Change.DdlStep> steps =
          ddl.steps().stream().filter(step -> isNew.test(step.table())).toList();
      target.define(steps.stream().map(Change.DdlStep::description).toList());
      steps.stream()
          .filter(Change.DdlStep::drops)
          .forEach(step -> target.errorQueue().supersede(dictionary.version(step.table()).name()));
    } else {
      throw new UnreadableRecordException(
          "it holds a " + change.getClass().getSimpleName() + ", which is not for a node");
    }
  }
}
