package dev.hubcap.registry;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;

/** A topic with Kafka's rules for transactions and fencing, and faults on request. */
final class MemoryTopic {
  /** What becomes of an append that its writer sees fail. */
  enum Fault {
    LOST,
    COMMITTED,
    COMMITS_AT_THE_NEXT_FENCE
  }

  final List<byte[]> records = new CopyOnWriteArrayList<>();
  final Queue<Fault> faults = new ArrayDeque<>();
  volatile boolean down;

  /** Each runs once, just before the next fence or append takes effect. */
  Runnable beforeFence = () -> {};

  Runnable beforeAppend = () -> {};

  private final List<Handle> handles = new ArrayList<>();
  private byte[] pending;
  private int epoch;

  Handle connect() {
    return new Handle();
  }

  final class Handle implements EventLog {
    /** If so, it gets others' events only when it asks. */
    volatile boolean lagging;

    volatile boolean cutOff;
    volatile boolean forbidden;
    private Consumer<Event> reader;
    private int ownEpoch = -1;
    private int next;

    @Override
    public void follow(Consumer<Event> given) {
      synchronized (MemoryTopic.this) {
        reader = given;
        readSettled();
        handles.add(this);
      }
    }

    @Override
    public void fence() {
      synchronized (MemoryTopic.this) {
        requireUp();
        if (forbidden) {
          throw new LogException(
              "Forbidden.", new KafkaException(new TransactionalIdAuthorizationException("No.")));
        }
        Runnable hook = beforeFence;
        beforeFence = () -> {};
        hook.run();
        if (pending != null) {
          commit(pending);
          pending = null;
        }
        ownEpoch = ++epoch;
      }
    }

    @Override
    public void append(Event event) {
      synchronized (MemoryTopic.this) {
        byte[] record = EventCodec.encode(event);
        requireUp();
        Runnable hook = beforeAppend;
        beforeAppend = () -> {};
        hook.run();
        if (ownEpoch != epoch) {
          throw new LogException("Fenced.", null);
        }
        Fault fault = faults.poll();
        if (fault == null || fault == Fault.COMMITTED) {
          commit(record);
        } else if (fault == Fault.COMMITS_AT_THE_NEXT_FENCE) {
          pending = record;
        }
        if (fault != null) {
          ownEpoch = -1;
          throw new LogException("Timed out.", null);
        }
        readSettled();
      }
    }

    private void commit(byte[] record) {
      records.add(record);
      handles.stream()
          .filter(other -> !other.lagging && !other.cutOff)
          .forEach(Handle::readSettled);
    }

    @Override
    public void readToEnd() {
      synchronized (MemoryTopic.this) {
        readSettled();
        if (pending != null) {
          throw new LogException("Stalled.", null);
        }
      }
    }

    @Override
    public void readSettled() {
      synchronized (MemoryTopic.this) {
        requireUp();
        for (; next < records.size(); next++) {
          reader.accept(EventCodec.decode(records.get(next)));
        }
      }
    }

    private void requireUp() {
      if (down || cutOff) {
        throw new LogException("Down.", null);
      }
    }

    @Override
    public void close() {
      synchronized (MemoryTopic.this) {
        ownEpoch = -1;
        handles.remove(this);
      }
    }
  }
}
