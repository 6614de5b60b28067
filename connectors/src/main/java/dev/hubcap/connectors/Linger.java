package dev.hubcap.connectors;

/**
 * How long captured transactions wait for company. A record costs every later stage more than a
 * hundred small transactions do, so the wait grows with the load: none when it is light.
 */
final class Linger {
  private static final long LONGEST_NANOS = 200_000_000;
  private static final double MEMORY_NANOS = 250e6;

  /** With that memory, up to 200 transactions a second do not wait. */
  private static final double LIGHT_LOAD = 50;

  /** And 1,000 a second wait the longest. */
  private static final double NANOS_PER_TRANSACTION = 1_000_000;

  /** A large transaction counts as so many small ones. */
  private static final double TRANSACTION_BYTES = 1024;

  private double recent;
  private long releasedAt;

  Linger(long nowNanos) {
    this.releasedAt = nowNanos;
  }

  void noteRelease(int transactions, int bytes, long nowNanos) {
    recent =
        recent * Math.exp((releasedAt - nowNanos) / MEMORY_NANOS)
            + Math.max(transactions, bytes / TRANSACTION_BYTES);
    releasedAt = nowNanos;
  }

  /** Until the next release; not positive if that is due. */
  long nanosLeft(long nowNanos) {
    long wait = (long) (Math.max(0, recent - LIGHT_LOAD) * NANOS_PER_TRANSACTION);
    return releasedAt + Math.min(LONGEST_NANOS, wait) - nowNanos;
  }
}
