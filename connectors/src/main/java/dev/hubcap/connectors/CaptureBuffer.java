package dev.hubcap.connectors;

import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Chunk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Stands between the thread that reads a log and the one that writes to Kafka. It is bounded both
 * ways, and lets small transactions gather, so that many leave in one record.
 */
public final class CaptureBuffer {
  private static final int MAX_WAITING_BYTES = 8 * 1024 * 1024;
  private static final int MAX_UNACKNOWLEDGED_RECORDS = 8;
  private static final int PLENTY_BYTES = 4 * Chunk.TARGET_BYTES;

  private static final long SILENCE_NANOS = Duration.ofMillis(50).toNanos();

  private final String origin;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final Deque<Sent> sent = new ArrayDeque<>();
  private final Linger linger = new Linger(System.nanoTime());
  private int waitingBytes;

  /** How many of the first that wait are to leave at once. */
  private int released;

  /** How many of the others someone may be waiting for. */
  private int awaited;

  /** One connection to the log. */
  public static final class Reading {
    private final long session;
    private long previous;
    private volatile long durable;

    /** The log sends what follows the start position. */
    public Reading(long session, long start) {
      this.session = session;
      this.previous = start;
      this.durable = start;
    }

    /**
     * The position that may be confirmed to the database: Kafka has all up to it, and it is the end
     * of a transaction. It is kept for each reading, since the next may meet a restored log.
     */
    public long durable() {
      return durable;
    }
  }

  /** A record on its way to Kafka. */
  public static final class Sent {
    private final Reading reading;
    private final CaptureRecord record;
    private boolean acknowledged;

    private Sent(Reading reading, CaptureRecord record) {
      this.reading = reading;
      this.record = record;
    }

    public CaptureRecord record() {
      return record;
    }

    /** The position of the last transaction that is whole once this record is in. */
    public long wholeThrough() {
      return record.lastChunk().last() ? record.lastChunk().commit().position() : record.previous();
    }
  }

  private record Waiting(Reading reading, long previous, Chunk chunk) {}

  public CaptureBuffer(String origin) {
    this.origin = origin;
  }

  /** Returns false if there was still no room after the wait. */
  public synchronized boolean offer(Reading reading, Chunk chunk, Duration patience)
      throws InterruptedException {
    if (!waitUntil(() -> waitingBytes < MAX_WAITING_BYTES, patience)) {
      return false;
    }
    waiting.add(new Waiting(reading, reading.previous, chunk));
    waitingBytes += chunk.byteCount();
    boolean firstAwaited = !chunk.isMarker() && ++awaited == 1;
    if (chunk.last()) {
      reading.previous = chunk.commit().position();
    }
    if (firstAwaited || waitingBytes >= PLENTY_BYTES) {
      notifyAll();
    }
    return true;
  }

  /**
   * The next record; empty if there was none to send within the wait. Markers alone leave only when
   * the wait is over, since every commit of apply's makes one.
   */
  public synchronized Optional<Sent> take(Duration patience) throws InterruptedException {
    if (released == 0) {
      release(patience);
    }
    if (released == 0 || !waitUntil(() -> sent.size() < MAX_UNACKNOWLEDGED_RECORDS, patience)) {
      return Optional.empty();
    }
    Waiting first = waiting.remove();
    List<Chunk> chunks = new ArrayList<>(List.of(first.chunk()));
    int bytes = first.chunk().byteCount();
    while (!waiting.isEmpty() && canShare(first, waiting.element(), bytes)) {
      Chunk next = waiting.remove().chunk();
      chunks.add(next);
      bytes += next.byteCount();
    }
    waitingBytes -= bytes;
    released = Math.max(0, released - chunks.size());
    Sent record =
        new Sent(
            first.reading(),
            new CaptureRecord(origin, first.reading().session, first.previous(), chunks));
    sent.add(record);
    notifyAll();
    return Optional.of(record);
  }

  /** A record that Kafka refused is never acknowledged, and holds back all after it. */
  public synchronized void acknowledge(Sent record) {
    record.acknowledged = true;
    while (!sent.isEmpty() && sent.element().acknowledged) {
      Sent oldest = sent.remove();
      oldest.reading.durable = oldest.wholeThrough();
    }
    notifyAll();
  }

  private synchronized void release(Duration patience) throws InterruptedException {
    long start = System.nanoTime();
    if (waitUntil(() -> awaited > 0, patience)) {
      long now = System.nanoTime();
      long end = now + Math.min(linger.nanosLeft(now), start + patience.toNanos() - now);
      // Once the log falls silent, no more company is coming.
      for (int seen = 0; seen < awaited && end - System.nanoTime() > 0; ) {
        seen = awaited;
        waitUntil(
            () -> waitingBytes >= PLENTY_BYTES,
            Duration.ofNanos(Math.min(SILENCE_NANOS, end - System.nanoTime())));
      }
      linger.noteRelease(awaited, waitingBytes, System.nanoTime());
    }
    released = waiting.size();
    awaited = 0;
  }

  private static boolean canShare(Waiting first, Waiting next, int bytes) {
    return first.chunk().isWhole()
        && next.chunk().isWhole()
        && first.reading() == next.reading()
        && bytes + next.chunk().byteCount() <= Chunk.TARGET_BYTES;
  }

  private synchronized boolean waitUntil(BooleanSupplier condition, Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!condition.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
