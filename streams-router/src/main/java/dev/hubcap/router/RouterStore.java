package dev.hubcap.router;

import dev.hubcap.schemas.records.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** The router's disk. What it holds commits together with what the router sends. */
interface RouterStore {
  /** Keeps a record that cannot go out yet, at its place in its origin's queue. */
  void enqueue(long place, CaptureRecord record);

  CaptureRecord queued(String origin, long place);

  void dequeue(String origin, long place);

  /** Notes which attempt at a large transaction was the first to arrive whole. */
  void complete(String origin, long position, Completion completion);

  @Nullable Completion completion(String origin, long position);

  void forgetCompletion(String origin, long position);

  /** The attempt to send, and whether its last chunk had a user's tag. */
  record Completion(long session, boolean local) {}
}
