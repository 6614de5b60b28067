package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.RouterState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the router's transactions and addresses what they hold. Each has three streams under one
 * SCN: changes for the journal and every node but the origin, corrections for the origin, and
 * entries for the conflict log.
 */
final class Dispatch {
  private final RouterOutput output;
  private final List<Member> members;
  private final Outlet changes;
  private final Outlet corrections;
  private final Outlet conflicts;
  private long scn;
  private long lastJournalled;
  private long lastConflict;
  private long answers;
  private RouterState.@Nullable Sending suspended;
  private @Nullable Member origin;
  private boolean byRouter;
  private long timeMicros;

  Dispatch(RouterOutput output, List<Member> members, RouterState state, int chunkBytes) {
    this.changes = new Outlet(chunkBytes, this::sendChanges);
    this.corrections = new Outlet(chunkBytes, this::sendCorrections);
    this.conflicts = new Outlet(chunkBytes, this::sendConflicts);
    this.output = output;
    this.members = members;
    this.scn = state.scn();
    this.lastJournalled = state.lastJournalled();
    this.lastConflict = state.lastConflict();
    this.answers = state.answers();
    this.suspended = state.sending();
  }

  RouterState state(
      RouterState.@Nullable Sweep sweep, RouterState.WindowState window, long commandOffset) {
    return new RouterState(
        scn,
        lastJournalled,
        lastConflict,
        suspended,
        sweep,
        window,
        answers,
        commandOffset,
        members.stream().map(Member::state).toList());
  }

  /** The large transaction that is half out. */
  RouterState.@Nullable Sending suspended() {
    return suspended;
  }

  /** The SCN of the transaction that is open, or else of the next one. */
  long scn() {
    return scn + 1;
  }

  Member origin() {
    return requireNonNull(origin);
  }

  Stamp stamp() {
    return new Stamp(origin().number, timeMicros, scn());
  }

  /**
   * Opens a transaction, or goes on with the suspended one. It is the router's own if it answers a
   * node's reports, and then does not bear that node's name or tag.
   */
  void begin(Member from, Commit commit, boolean answersReports) {
    RouterState.Sending sending =
        suspended == null ? new RouterState.Sending(from.node, answersReports, 0, 0, 0) : suspended;
    if (sending.byRouter() != byRouter) {
      changes.flush();
    }
    origin = from;
    byRouter = sending.byRouter();
    timeMicros = commit.timeMicros();
    changes.resume(scn(), commit, sending.changeChunks());
    corrections.resume(scn(), commit, sending.correctionChunks());
    conflicts.resume(scn(), commit, sending.conflictChunks());
  }

  void toOthers(Change change) {
    changes.add(change);
  }

  void toOrigin(Change.Correction correction) {
    corrections.add(correction);
  }

  void log(Change.Conflict conflict) {
    conflicts.add(conflict);
  }

  void suspend() {
    suspended =
        new RouterState.Sending(
            origin().node, byRouter, changes.suspend(), corrections.suspend(), conflicts.suspend());
  }

  /** A transaction that sent nothing takes no SCN. */
  void end() {
    boolean changed = changes.end();
    boolean corrected = corrections.end();
    if (conflicts.end() || changed || corrected) {
      scn++;
    }
    if (byRouter && (changed || corrected)) {
      answers++;
    }
    suspended = null;
  }

  /** Must come before a transaction of another origin begins. */
  void flush() {
    changes.flush();
    corrections.flush();
    conflicts.flush();
  }

  private void sendChanges(List<RoutedChunk> chunks) {
    Member from = origin();
    String name = byRouter ? RoutedRecord.ROUTER : from.node;
    Tag tag = byRouter ? null : from.tag;
    output.toJournal(new RoutedRecord(name, tag, lastJournalled, chunks));
    lastJournalled = wholeThrough(chunks, lastJournalled);
    for (Member target : members) {
      if (!target.left && !target.isOriginOf(from.tag) && chunks.get(0).scn() >= target.firstScn) {
        from.bytes +=
            output.toNode(target.node, new RoutedRecord(name, tag, target.lastSent, chunks));
        from.records++;
        target.lastSent = wholeThrough(chunks, target.lastSent);
      }
    }
  }

  private void sendCorrections(List<RoutedChunk> chunks) {
    Member target = origin();
    if (target.left) {
      return; // Its topic is about to be deleted.
    }
    output.toNode(
        target.node, new RoutedRecord(RoutedRecord.ROUTER, null, target.lastSent, chunks));
    target.lastSent = wholeThrough(chunks, target.lastSent);
  }

  private void sendConflicts(List<RoutedChunk> chunks) {
    output.toConflicts(new RoutedRecord(origin().node, origin().tag, lastConflict, chunks));
    lastConflict = wholeThrough(chunks, lastConflict);
  }

  private static long wholeThrough(List<RoutedChunk> chunks, long before) {
    RoutedChunk last = chunks.get(chunks.size() - 1);
    return last.chunk().last() ? last.scn() : before;
  }
}
