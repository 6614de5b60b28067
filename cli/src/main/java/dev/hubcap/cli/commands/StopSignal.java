package dev.hubcap.cli.commands;

import dev.hubcap.cli.pipeline.CommandException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Turns Ctrl-C and SIGTERM into a request, and holds the JVM up until the command has tidied. */
public final class StopSignal implements AutoCloseable {
  private static final long TIDYING_SECONDS = 90;

  private final CompletableFuture<Optional<String>> requested = new CompletableFuture<>();
  private final CountDownLatch tidied = new CountDownLatch(1);

  private StopSignal() {}

  public static StopSignal listen() {
    StopSignal signal = new StopSignal();
    Runtime.getRuntime().addShutdownHook(new Thread(signal::holdUp, "hubcap-stop"));
    return signal;
  }

  /** Ends the command here if a stop was asked for. */
  public void check() {
    if (requested.isDone()) {
      throw CommandException.failed("Stopped.");
    }
  }

  /** Returns when a stop is asked for, or throws the failure's message if that comes first. */
  public void await(CompletionStage<String> failure) {
    requested
        .applyToEither(failure.thenApply(Optional::of), Function.identity())
        .join()
        .ifPresent(
            message -> {
              throw CommandException.failed(message);
            });
  }

  private void holdUp() {
    requested.complete(Optional.empty());
    try {
      tidied.await(TIDYING_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    tidied.countDown();
  }
}
