package dev.hubcap.router;

import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.MemberState;
import java.util.List;

/**
 * Decides what of a captured record is new. Capture restarts from the last position that its
 * database heard confirmed, so repeats are normal, and two sessions' records can even interleave.
 */
final class Intake {
  private Intake() {}

  sealed interface Verdict {}

  /** The record without its repeats. */
  record Fresh(CaptureRecord record) implements Verdict {}

  record Repeat() implements Verdict {}

  record Gap(String reason) implements Verdict {}

  /**
   * Moves the origin on over what is fresh. The first new transaction must follow exactly on the
   * last accepted one: a log that passes over that position without touching it is another log, as
   * after a restore.
   */
  static Verdict admit(Member origin, CaptureRecord record) {
    List<Chunk> chunks = record.chunks();
    long previous = record.previous();
    int first = 0;
    while (first < chunks.size() && chunks.get(first).commit().position() <= origin.accepted) {
      previous = chunks.get(first++).commit().position();
    }
    if (first == chunks.size()) {
      return new Repeat();
    }
    if (previous != origin.accepted) {
      return new Gap(
          "the last transaction received is at position %d, but the next one follows position %d"
              .formatted(origin.accepted, previous));
    }
    Chunk head = chunks.get(first);
    MemberState.Attempt attempt =
        origin.attempts.getOrDefault(
            record.session(), new MemberState.Attempt(record.session(), 0, 0));
    if (head.index() < attempt.chunks()) {
      return new Repeat();
    }
    if (head.index() > attempt.chunks()) {
      return new Gap(
          "chunk %d of the transaction at position %d is missing"
              .formatted(attempt.chunks(), head.commit().position()));
    }
    List<Chunk> fresh = chunks.subList(first, chunks.size());
    long rows = attempt.rows() + fresh.stream().mapToLong(Chunk::rows).sum();
    if (record.lastChunk().last()) {
      origin.attempts.clear();
      origin.accepted = record.lastChunk().commit().position();
      origin.captured += rows;
    } else {
      origin.attempts.put(
          record.session(), new MemberState.Attempt(record.session(), head.index() + 1, rows));
    }
    return new Fresh(new CaptureRecord(record.origin(), record.session(), previous, fresh));
  }
}
