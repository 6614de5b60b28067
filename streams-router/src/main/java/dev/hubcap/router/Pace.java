package dev.hubcap.router;

import java.time.Duration;

/**
 * When the router commits, and so how long it may wait for input. A Kafka transaction costs as much
 * as thousands of rows, so a small one ends at once and a busy one stays open for a while.
 */
final class Pace {
  static final Duration TICK = Duration.ofMillis(1);

  private static final long LONGEST_OPEN_MILLIS = 150;
  private static final long BYTES_PER_MILLI = 1024;
  private static final Duration IDLE_WAIT = Duration.ofMillis(500);

  private volatile State state = State.NO_TASK;
  private long committedAt;
  private long openedAt;
  private long bytes;
  private boolean drained;

  private enum State {
    NO_TASK,
    IDLE,
    UNCOMMITTED,
    BEHIND
  }

  void taskOpened() {
    state = State.IDLE;
  }

  void taskClosed() {
    state = State.NO_TASK;
  }

  /** Takes whether there is more to do without any new input. */
  void noteStep(long handledBytes, boolean behind, long nowMillis) {
    openedAt = state == State.IDLE ? nowMillis : openedAt;
    drained = false;
    bytes += handledBytes;
    state = behind ? State.BEHIND : State.UNCOMMITTED;
  }

  void notePoll(boolean empty) {
    drained = empty;
  }

  boolean isIdle() {
    return state == State.IDLE;
  }

  /** Returns whether to commit now, and if so takes it for done. */
  boolean commitIfDue(long nowMillis) {
    // The absolute value, since a clock that was set back must not hold up a commit.
    boolean old = Math.abs(nowMillis - openedAt) >= LONGEST_OPEN_MILLIS;
    if (!old && !(drained && millisLeft(nowMillis) <= 0)) {
      return false;
    }
    committedAt = nowMillis;
    openedAt = nowMillis;
    bytes = 0;
    state = state == State.BEHIND ? State.BEHIND : State.IDLE;
    return true;
  }

  /** Takes the wait that Streams asks for, which stands while it is busy with opening a task. */
  Duration waitForInput(Duration asked, long nowMillis) {
    return switch (state) {
      case NO_TASK -> asked;
      case IDLE -> asked.isZero() ? asked : IDLE_WAIT;
      case UNCOMMITTED -> Duration.ofMillis(Math.max(TICK.toMillis(), millisLeft(nowMillis)));
      case BEHIND -> Duration.ZERO;
    };
  }

  private long millisLeft(long nowMillis) {
    return nowMillis < committedAt
        ? 0
        : committedAt + Math.min(LONGEST_OPEN_MILLIS, bytes / BYTES_PER_MILLI) - nowMillis;
  }
}
