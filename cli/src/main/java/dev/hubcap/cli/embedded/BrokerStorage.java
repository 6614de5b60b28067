package dev.hubcap.cli.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** The embedded broker's directory: formatted, and locked against a second broker. */
final class BrokerStorage implements AutoCloseable {
  private final Path dir;
  private final FileChannel lock;

  private BrokerStorage(Path dir, FileChannel lock) {
    this.dir = dir;
    this.lock = lock;
  }

  static BrokerStorage open(Path dir) {
    BrokerStorage storage;
    try {
      Files.createDirectories(dir);
      storage = new BrokerStorage(dir, FileChannel.open(dir.resolve("lock"), CREATE, WRITE));
    } catch (IOException e) {
      throw StartupException.because("The embedded Kafka broker cannot write to " + dir, e);
    }
    if (!storage.tryLock()) {
      storage.close();
      throw new StartupException(
          "Another embedded Kafka broker is using %s. Stop it, or choose another data-dir."
              .formatted(dir));
    }
    try {
      storage.formatIfNew();
      return storage;
    } catch (Exception e) {
      storage.close();
      throw StartupException.because("The embedded Kafka broker cannot format " + dir, e);
    }
  }

  Path logDir() {
    return dir.resolve("log");
  }

  private boolean tryLock() {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldByThisJvm) {
      return false;
    } catch (IOException e) {
      close();
      throw StartupException.because("The embedded Kafka broker cannot lock " + dir, e);
    }
  }

  /** Formats aside and renames, so that a kill leaves either a whole log directory or none. */
  private void formatIfNew() throws Exception {
    if (Files.exists(logDir())) {
      return;
    }
    Path staging = dir.resolve("formatting");
    Utils.delete(staging.toFile());
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(EmbeddedBroker.NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(EmbeddedBroker.CONTROLLER_LISTENER)
        .setReleaseVersion(MetadataVersion.latestProduction())
        .setMetadataLogDirectory(staging.toString())
        .addDirectory(staging.toString())
        .run();
    Files.move(staging, logDir(), ATOMIC_MOVE);
    Utils.flushDir(dir);
  }

  @Override
  public void close() {
    Utils.closeQuietly(lock, "the broker's lock file");
  }
}
