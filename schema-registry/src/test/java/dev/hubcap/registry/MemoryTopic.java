package dev.hubcap.registry;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** A topic with Kafka's rules for transactions and fencing, and faults on request. */
final class MemoryTopic {
  /** What becomes of an append that its writer sees fail. */
  enum Fault {
    LOST,
    COMMITTED,
    COMMITS_AT_THE_NEXT_FENCE
  }

  final List<byte[]> records = new ArrayList<>();
  final Queue<Fault> faults = new ArrayDeque<>();
  volatile boolean down;

  /** Runs once, just before the next fence takes effect. */
  Runnable beforeFence = () -> {};

  private byte[] pending;
  private int epoch;

  EventLog connect() {
    return new Handle();
  }

  private final class Handle implements EventLog {
    private int ownEpoch = -1;
    private int next;

    @Override
    public void fence() {
      requireUp();
      Runnable hook = beforeFence;
      beforeFence = () -> {};
      hook.run();
      if (pending != null) {
        records.add(pending);
        pending = null;
      }
      ownEpoch = ++epoch;
    }

    @Override
    public void append(Event event) {
      byte[] record = EventCodec.encode(event);
      requireUp();
      if (ownEpoch != epoch) {
        throw new LogException("Fenced.", null);
      }
      Fault fault = faults.poll();
      if (fault == null || fault == Fault.COMMITTED) {
        records.add(record);
      } else if (fault == Fault.COMMITS_AT_THE_NEXT_FENCE) {
        pending = record;
      }
      if (fault != null) {
        ownEpoch = -1;
        throw new LogException("Timed out.", null);
      }
      next = records.size();
    }

    @Override
    public void readToEnd(Consumer<Event> reader) {
      readSettled(reader);
      if (pending != null) {
        throw new LogException("Stalled.", null);
      }
    }

    @Override
    public void readSettled(Consumer<Event> reader) {
      requireUp();
      for (; next < records.size(); next++) {
        reader.accept(EventCodec.decode(records.get(next)));
      }
    }

    private void requireUp() {
      if (down) {
        throw new LogException("Down.", null);
      }
    }

    @Override
    public void close() {
      ownEpoch = -1;
    }
  }
}
