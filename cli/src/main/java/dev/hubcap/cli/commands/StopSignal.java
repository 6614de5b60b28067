package dev.hubcap.cli.commands;

import dev.hubcap.cli.pipeline.CommandException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Turns Ctrl-C, SIGTERM and SIGHUP into a request, so that the command can tidy and end by itself.
 * A shutdown hook will not do: once the JVM is shutting down, libraries that are still starting
 * fail to add hooks of their own, and leave their temporary files behind.
 */
public final class StopSignal implements AutoCloseable {
  private static final long TIDYING_SECONDS = 90;

  private final CompletableFuture<Optional<String>> requested = new CompletableFuture<>();
  private final CountDownLatch tidied = new CountDownLatch(1);

  private StopSignal() {}

  public static StopSignal listen() {
    StopSignal signal = new StopSignal();
    List.of("INT", "TERM", "HUP").forEach(name -> handle(name, signal::request));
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

  /** Waits for a stop to be asked for, and says whether one was. */
  public boolean comesWithin(Duration time) {
    return requested
        .thenApply(any -> true)
        .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void request() {
    requested.complete(Optional.empty());
    try {
      if (!tidied.await(TIDYING_SECONDS, TimeUnit.SECONDS)) {
        Runtime.getRuntime().halt(CommandException.BAD_ANSWER);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** By reflection, since the compiler's warning about sun.misc.Signal cannot be suppressed. */
  private static void handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              StopSignal.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (proxy, method, arguments) -> {
                if (method.getDeclaringClass() == Object.class) {
                  return method.invoke(action, arguments);
                }
                action.run();
                return proxy; // Ignored, since the handler's one method is void.
              });
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    } catch (InvocationTargetException e) {
      // Under -Xrs the signal ends the process at once, which is safe, if untidy.
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Java runtime lacks the module jdk.unsupported.", e);
    }
  }

  @Override
  public void close() {
    tidied.countDown();
  }
}
