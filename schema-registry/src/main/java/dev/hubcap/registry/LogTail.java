package dev.hubcap.registry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.hubcap.schemas.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that reads the registry's topic from its start, and then waits in long polls. */
final class LogTail implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogTail.class);
  private static final Duration LONG_POLL = Duration.ofSeconds(5);

  private final TopicPartition partition;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Consumer<Event> reader;
  private final Consumer<String> onFailure;
  private final Thread thread = new Thread(this::run, "hubcap-registry-reader");
  private volatile boolean closed;
  private volatile long nextOffset;
  private @Nullable RuntimeException failure;

  private LogTail(
      Map<String, Object> clientSettings,
      TopicPartition partition,
      Consumer<Event> reader,
      Consumer<String> onFailure) {
    this.partition = partition;
    this.consumer = newConsumer(clientSettings);
    this.reader = reader;
    this.onFailure = onFailure;
  }

  /** A record that cannot be understood ends the reading, and {@code onFailure} is told why. */
  static LogTail start(
      Map<String, Object> clientSettings,
      TopicPartition partition,
      Consumer<Event> reader,
      Consumer<String> onFailure) {
    LogTail tail = new LogTail(clientSettings, partition, reader, onFailure);
    tail.thread.setDaemon(true);
    tail.thread.start();
    return tail;
  }

  /** Returns once all before the offset has been read. The patience is for a lack of progress. */
  synchronized void await(long end, int patienceMs) {
    long reached = -1;
    long deadline = 0;
    while (nextOffset < end) {
      if (failure != null) {
        throw new IllegalStateException(failure.getMessage(), failure);
      }
      if (nextOffset > reached) {
        reached = nextOffset;
        deadline = System.nanoTime() + MILLISECONDS.toNanos(patienceMs);
      } else if (closed || deadline - System.nanoTime() <= 0) {
        throw new LogException(
            "Reading the registry's topic %s stalled at offset %d of %d."
                .formatted(partition.topic(), reached, end),
            null);
      }
      try {
        NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new LogException("Interrupted while waiting for Kafka.", e);
      }
    }
  }

  private void run() {
    try {
      consumer.assign(List.of(partition));
      consumer.seek(partition, 0);
      Backoff backoff = new Backoff();
      while (!closed) {
        poll(backoff);
      }
    } catch (RuntimeException e) {
      fail(e);
    } finally {
      // Any patience would be spent behind the long poll.
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private void poll(Backoff backoff) {
    try {
      consumer.poll(LONG_POLL).forEach(this::deliver);
      advance(consumer.position(partition)); // Steps over markers and aborted records.
      backoff.reset();
    } catch (OffsetOutOfRangeException e) {
      throw new IllegalStateException(
          "The registry's topic %s has lost offset %d, so an id could be given twice. Restore it."
              .formatted(partition.topic(), nextOffset),
          e);
    } catch (WakeupException e) {
      closed = true;
    } catch (KafkaException e) {
      LOG.warn("The registry will try again to read {}: {}", partition.topic(), e.getMessage());
      LockSupport.parkNanos(backoff.next().toNanos());
    }
  }

  private void deliver(ConsumerRecord<byte[], byte[]> record) {
    try {
      reader.accept(EventCodec.decode(record.value()));
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "Cannot read the registry's topic %s at offset %d. %s"
              .formatted(record.topic(), record.offset(), e.getMessage()),
          e);
    }
  }

  private synchronized void advance(long offset) {
    nextOffset = offset;
    notifyAll();
  }

  private void fail(RuntimeException cause) {
    synchronized (this) {
      failure = cause;
      notifyAll();
    }
    onFailure.accept(String.valueOf(cause.getMessage()));
  }

  private static KafkaConsumer<byte[], byte[]> newConsumer(Map<String, Object> clientSettings) {
    Map<String, Object> settings = new HashMap<>(clientSettings);
    settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) LONG_POLL.toMillis());
    settings.put(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, KafkaEventLog.TIMEOUT_MS);
    settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, KafkaEventLog.TIMEOUT_MS);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public void close() {
    closed = true;
    consumer.wakeup();
    LockSupport.unpark(thread);
    try {
      thread.join(KafkaEventLog.TIMEOUT_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
