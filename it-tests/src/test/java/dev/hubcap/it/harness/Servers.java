package dev.hubcap.it.harness;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/** One PostgreSQL server for each major version, started when first asked for and then shared. */
public final class Servers {
  public static final int NEWEST = 18;

  private static final Map<Integer, EmbeddedDatabase> RUNNING = new HashMap<>();
  private static final Path DIR = scratchDirectory();

  private Servers() {}

  public static synchronized EmbeddedDatabase shared(int major) {
    return RUNNING.computeIfAbsent(major, unused -> start(major, Map.of()));
  }

  static synchronized boolean isShared(EmbeddedDatabase server) {
    return RUNNING.containsValue(server);
  }

  /** A server of the caller's own, to stop, crash or misconfigure. The caller closes it. */
  public static EmbeddedDatabase start(int major, Map<String, String> settings) {
    Path dir = newDirectory("postgres" + major);
    return major == NEWEST
        ? EmbeddedDatabase.start(dir, settings)
        : EmbeddedDatabase.start(
            dir,
            settings,
            HubcapProcess.home().resolve("it-tests/target/postgres/postgres-" + major + ".jar"));
  }

  /** A directory that is removed when the tests end. */
  public static Path newDirectory(String prefix) {
    try {
      return Files.createTempDirectory(DIR, prefix);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path scratchDirectory() {
    try {
      Path dir = Files.createTempDirectory("hubcap-it");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(dir)));
      return dir;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized void discard(Path dir) {
    HubcapProcess.killAll();
    RUNNING.values().forEach(EmbeddedDatabase::close);
    try {
      Utils.delete(dir.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
