package dev.hubcap.miner;

import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A routed transaction.
 *
 * @param tag the origin spoke's bit; null for the hub and the router
 */
public record Transaction(
    long scn, String origin, @Nullable Tag tag, @Nullable Tag userTag, Commit commit) {

  public static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static long micros(Instant time) {
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1_000);
  }

  /** By the origin's clock. */
  public Instant time() {
    return instant(commit.timeMicros());
  }

  /** Whether the router worked it out, as it does a repair. */
  public boolean isRouters() {
    return origin.equals(RoutedRecord.ROUTER);
  }

  /** Whether it has an id and a position. The router's sweeps have none, under any name. */
  public boolean isLogged() {
    return !isRouters() && commit.position() != 0;
  }

  /** The commit record's place in the origin's log, as PostgreSQL writes it. */
  public String lsn() {
    long position = commit.position();
    return (Long.toHexString(position >>> 32) + "/" + Integer.toHexString((int) position))
        .toUpperCase(Locale.ROOT);
  }
}
