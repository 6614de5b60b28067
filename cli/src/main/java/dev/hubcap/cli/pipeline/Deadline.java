package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.connect.ConnectUnavailableException;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for conditions, up to one point in time. */
public final class Deadline {
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Instant end;

  private Deadline(Instant end) {
    this.end = end;
  }

  public static Deadline in(Duration limit) {
    return new Deadline(Instant.now().plus(limit));
  }

  /** Returns the first value that the probe gives. A part that does not answer is asked again. */
  public <T> T until(Supplier<Optional<T>> probe, Supplier<String> whatIsLate) {
    for (long pause = FIRST_PAUSE_NANOS;
        ;
        pause = Math.min(LONGEST_PAUSE_NANOS, pause + pause / 4)) {
      String silence = null;
      try {
        Optional<T> value = probe.get();
        if (value.isPresent()) {
          return value.get();
        }
      } catch (NodeException e) {
        if (e.kind() == NodeException.Kind.REFUSED) {
          throw e;
        }
        silence = e.getMessage();
      } catch (ConnectUnavailableException | RegistryUnavailableException e) {
        silence = e.getMessage();
      }
      if (Instant.now().isAfter(end)) {
        throw CommandException.failed(
            "Timed out. " + (silence == null ? whatIsLate.get() : silence));
      }
      LockSupport.parkNanos(pause);
    }
  }

  /** Fails if the time is up. */
  public void require(String whatIsLate) {
    if (Instant.now().isAfter(end)) {
      throw CommandException.failed("Timed out. " + whatIsLate);
    }
  }

  public void untilTrue(BooleanSupplier condition, Supplier<String> whatIsLate) {
    until(() -> condition.getAsBoolean() ? Optional.of(true) : Optional.empty(), whatIsLate);
  }
}
