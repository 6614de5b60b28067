package dev.hubcap.cli.embedded;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.utils.internals.Exit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Kafka answers an error that it cannot survive by ending the JVM. Here it reports the error
 * instead, so that whoever started the parts can stop them in order.
 */
public final class FatalErrors {
  private static final Logger LOG = LoggerFactory.getLogger(FatalErrors.class);
  private static final CompletableFuture<String> FIRST = new CompletableFuture<>();

  private FatalErrors() {}

  /**
   * Completes, with a message for the user, once an embedded broker or worker has died. Callbacks
   * do not run on the dying thread, so they may close the parts.
   */
  public static CompletionStage<String> first() {
    return FIRST.minimalCompletionStage();
  }

  static void intercept() {
    Exit.setExitProcedure(
        (status, detail) -> {
          String message = describe();
          FIRST.completeAsync(() -> message);
          // Kafka's code does not expect this call to return.
          throw new IllegalStateException(message);
        });
    // The broker halts when a disk fails or its metadata is corrupt. Going on could lose data.
    Exit.setHaltProcedure(
        (status, detail) -> {
          LOG.error("{}", describe());
          Runtime.getRuntime().halt(status);
        });
  }

  private static String describe() {
    return "Kafka met a fatal error in thread %s. The cause is in logs/hubcap.log under data-dir."
        .formatted(Thread.currentThread().getName());
  }
}
