package dev.hubcap.router;

import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.RouterCommand;
import dev.hubcap.schemas.records.RouterState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives each transaction the next SCN and its origin's tag, and sends it to every other node.
 *
 * <p>Transactions go out whole and never interleaved, which is causal order: a change can only
 * build on what was routed before it. What cannot go out at once waits in its origin's queue: a
 * half-captured transaction, what a paused origin sends, and all input while a large transaction is
 * going out. RouterSimulationTest holds this under repeats and restarts.
 */
final class Router {
  private final RouterStore store;
  private final RouterOutput output;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private final Deque<Member> turns = new ArrayDeque<>();
  private long scn;
  private @Nullable Member sending;
  private long commandOffset;

  Router(RouterState state, RouterStore store, RouterOutput output) {
    this.store = store;
    this.output = output;
    state.members().forEach(member -> members.put(member.node(), new Member(member)));
    turns.addAll(members.values());
    scn = state.scn();
    sending = state.sending() == null ? null : members.get(state.sending());
    commandOffset = state.commandOffset();
  }

  RouterState state() {
    return new RouterState(
        scn,
        sending == null ? null : sending.node,
        commandOffset,
        members.values().stream().map(Member::state).toList());
  }

  void command(RouterCommand command, long offset) {
    commandOffset = offset;
    if (command instanceof RouterCommand.Propagate propagate) {
      member(command.node()).paused = propagate.paused();
    } else if (!members.containsKey(command.node())) {
      // A newcomer must not get the second half of a transaction.
      Member newcomer = new Member((RouterCommand.Join) command, scn + (sending == null ? 1 : 2));
      members.put(newcomer.node, newcomer);
      turns.add(newcomer);
    }
  }

  /** Why nothing more is taken from this origin; null while all is well. */
  @Nullable String failure(String origin) {
    return member(origin).failure;
  }

  /** Takes nothing more from the origin. What came whole before still goes out. */
  void fail(String origin, String failure) {
    member(origin).failure = failure;
  }

  Intake.Verdict accept(CaptureRecord captured) {
    Member origin = member(captured.origin());
    Intake.Verdict verdict = Intake.admit(origin, captured);
    if (verdict instanceof Intake.Fresh fresh) {
      CaptureRecord record = fresh.record();
      Chunk chunk = record.lastChunk();
      if (chunk.isWhole()
          && sending == null
          && !origin.paused
          && origin.queueHead == origin.queueTail) {
        sendWhole(origin, record);
      } else {
        store.enqueue(origin.queueTail++, record);
        if (chunk.last() && !chunk.isWhole()) {
          store.complete(
              origin.node,
              chunk.commit().position(),
              new RouterStore.Completion(record.session(), chunk.userTag() != null));
        }
      }
    }
    return verdict;
  }

  boolean hasWork() {
    return sending != null || turns.stream().anyMatch(Router::isReady);
  }

  /**
   * Works off the queues until about this many bytes have been handled, since one Kafka transaction
   * must not take long. Origins take turns, so one's backlog does not starve the rest.
   */
  void drain(long budgetBytes) {
    for (long spent = 0; spent < budgetBytes && hasWork(); ) {
      Member origin = sending == null ? nextInTurn() : sending;
      CaptureRecord record = store.queued(origin.node, origin.queueHead);
      store.dequeue(origin.node, origin.queueHead++);
      if (record.lastChunk().isWhole()) {
        sendWhole(origin, record);
      } else {
        sendPart(origin, record);
      }
      spent += record.chunks().stream().mapToLong(Chunk::byteCount).sum() * members.size();
    }
  }

  private static boolean isReady(Member origin) {
    return origin.hasBacklog() && !origin.paused;
  }

  private Member nextInTurn() {
    while (true) {
      Member origin = turns.remove();
      turns.add(origin);
      if (isReady(origin)) {
        return origin;
      }
    }
  }

  private void sendWhole(Member origin, CaptureRecord record) {
    List<RoutedChunk> routed = new ArrayList<>();
    for (Chunk chunk : record.chunks()) {
      if (!chunk.isHeartbeat() && chunk.userTag() == null) {
        routed.add(new RoutedChunk(scn + routed.size() + 1, chunk));
      }
    }
    if (!routed.isEmpty()) {
      fanOut(origin, routed, true);
    }
    origin.routed = record.lastChunk().commit().position();
  }

  private void sendPart(Member origin, CaptureRecord record) {
    Chunk chunk = record.lastChunk();
    long position = chunk.commit().position();
    RouterStore.Completion completion = store.completion(origin.node, position);
    if (completion == null || completion.session() != record.session()) {
      return; // Left by a session that ended early. Another one brought the whole transaction.
    }
    if (!completion.local()) {
      fanOut(origin, List.of(new RoutedChunk(scn + 1, chunk)), chunk.last());
      sending = chunk.last() ? null : origin;
    }
    if (chunk.last()) {
      store.forgetCompletion(origin.node, position);
      origin.routed = position;
    }
  }

  private void fanOut(Member origin, List<RoutedChunk> chunks, boolean endsTransaction) {
    RoutedRecord journalled = new RoutedRecord(origin.node, origin.tag, scn, chunks);
    output.toJournal(journalled);
    for (Member target : members.values()) {
      if (!target.isOriginOf(origin.tag) && journalled.lastScn() >= target.firstScn) {
        origin.bytes +=
            output.toNode(
                target.node, new RoutedRecord(origin.node, origin.tag, target.lastSent, chunks));
        origin.records++;
        if (endsTransaction) {
          target.lastSent = journalled.lastScn();
        }
      }
    }
    if (endsTransaction) {
      scn = journalled.lastScn();
    }
  }

  private Member member(String node) {
    Member member = members.get(node);
    if (member == null) {
      throw new IllegalStateException(
          "The router has no record that node %s joined, so its state in Kafka was lost. See \"Starting over\" in docs/operations.md."
              .formatted(node));
    }
    return member;
  }
}
