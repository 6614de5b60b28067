package dev.hubcap.registry;

import java.util.function.Consumer;

/**
 * One instance's handle on the durable, ordered log, for one thread at a time. Reads yield each
 * committed event once, except those whose {@link #append} returned. Every method throws {@link
 * LogException} when the log is out of reach.
 */
interface EventLog extends AutoCloseable {
  /** Makes this the only handle that can append, and commits or aborts any append in doubt. */
  void fence();

  /**
   * Returns once the event is committed. Needs a {@link #fence} and a {@link #readToEnd} first, and
   * both again after a {@link LogException}, which leaves the outcome unknown.
   */
  void append(Event event);

  /** Reads everything written before the call, waiting for the outcome of an append in doubt. */
  void readToEnd(Consumer<Event> reader);

  /** Reads as far as the first append in doubt, if there is one. */
  void readSettled(Consumer<Event> reader);

  @Override
  void close();
}
