package dev.hubcap.registry;

import java.util.function.Consumer;

/**
 * One instance's handle on the durable, ordered log. Any thread may wait for the reader, and one at
 * a time may fence and append. Those methods throw {@link LogException} when the log is out of
 * reach.
 */
interface EventLog extends AutoCloseable {
  /**
   * Gives the reader each committed event once, in order, from now on. Returns when it has had all
   * that are settled.
   */
  void follow(Consumer<Event> reader);

  /** Makes this the only handle that can append, and commits or aborts any append in doubt. */
  void fence();

  /**
   * Returns once the event is committed and the reader has had it. Needs a {@link #fence} and a
   * {@link #readToEnd} first, and both again after a {@link LogException}, which leaves the outcome
   * unknown.
   */
  void append(Event event);

  /** Waits until the reader has had everything written before the call, in doubt or not. */
  void readToEnd();

  /**
   * Waits until the reader has had every event whose append, on any handle, has returned. Gives up
   * within seconds.
   */
  void readSettled();

  @Override
  void close();
}
