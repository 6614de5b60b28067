package dev.hubcap.schemas;

import java.time.Duration;

/** Waits that double after each failure, from 50 ms to 5 s. */
public final class Backoff {
  private static final long FIRST_MILLIS = 50;
  private static final long LONGEST_MILLIS = 5_000;

  private long nextMillis = FIRST_MILLIS;

  public Duration next() {
    Duration wait = Duration.ofMillis(nextMillis);
    nextMillis = Math.min(LONGEST_MILLIS, nextMillis * 2);
    return wait;
  }

  public void reset() {
    nextMillis = FIRST_MILLIS;
  }
}
