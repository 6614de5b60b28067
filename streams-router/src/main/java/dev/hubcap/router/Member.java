package dev.hubcap.router;

import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.MemberState;
import dev.hubcap.schemas.records.RouterCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node as the router sees it: as an origin with a queue, and as a destination. */
final class Member {
  final String node;
  final @Nullable Tag tag;
  final long firstScn;
  final Map<Long, MemberState.Attempt> attempts = new LinkedHashMap<>();
  long lastSent;
  long accepted;
  long routed;
  long queueHead;
  long queueTail;
  boolean paused;
  @Nullable String failure;
  long captured;
  long records;
  long bytes;

  Member(RouterCommand.Join join, long firstScn) {
    this.node = join.node();
    this.tag = join.tag();
    this.firstScn = firstScn;
    this.accepted = join.position();
    this.routed = join.position();
  }

  Member(MemberState state) {
    node = state.node();
    tag = state.tag();
    firstScn = state.firstScn();
    lastSent = state.lastSent();
    accepted = state.accepted();
    routed = state.routed();
    queueHead = state.queueHead();
    queueTail = state.queueTail();
    state.attempts().forEach(attempt -> attempts.put(attempt.session(), attempt));
    paused = state.paused();
    failure = state.failure();
    captured = state.captured();
    records = state.records();
    bytes = state.bytes();
  }

  MemberState state() {
    return new MemberState(
        node,
        tag,
        firstScn,
        lastSent,
        accepted,
        routed,
        queueHead,
        queueTail,
        List.copyOf(attempts.values()),
        paused,
        failure,
        captured,
        records,
        bytes);
  }

  /** The rule that stops echoes: the hub made the untagged changes, a spoke those with its bit. */
  boolean isOriginOf(@Nullable Tag changeTag) {
    if (tag == null || changeTag == null) {
      return tag == null && changeTag == null;
    }
    return tag.bits().and(changeTag.bits()).signum() != 0;
  }

  /** Whether a transaction has arrived whole and not yet gone out. */
  boolean hasBacklog() {
    return routed < accepted;
  }
}
