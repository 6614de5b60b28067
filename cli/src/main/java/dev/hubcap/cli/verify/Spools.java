package dev.hubcap.cli.verify;

import dev.hubcap.cli.pipeline.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.utils.Utils;

/** A private temporary directory for lists that may not fit in memory. They hold row values. */
public final class Spools implements AutoCloseable {
  private final Path dir;
  private final AtomicLong count = new AtomicLong();
  private final Thread onSignal = new Thread(this::remove);

  public Spools() {
    try {
      dir = Files.createTempDirectory("hubcap-verify");
    } catch (IOException e) {
      throw failure(e);
    }
    Runtime.getRuntime().addShutdownHook(onSignal);
  }

  <T> Spool<T> create(SpoolFormat<T> format) {
    return new Spool<>(dir.resolve(Long.toString(count.incrementAndGet())), format);
  }

  static CommandException failure(IOException cause) {
    return CommandException.failed(
        "Cannot use the temporary directory: %s. Free some space, or set HUBCAP_JAVA_OPTS=-Djava.io.tmpdir=DIR."
            .formatted(cause));
  }

  private void remove() {
    try {
      Utils.delete(dir.toFile());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onSignal);
    remove();
  }
}
