package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.cli.embedded.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Apicurio's registry with its store in memory, as the peers profile unpacks it. */
public final class Apicurio implements AutoCloseable {
  private final int port = FreePorts.next();
  private final Path log = Servers.newDirectory("apicurio").resolve("log");
  private final Process process;

  /** Returns at once, so that the caller can prepare meanwhile. */
  public Apicurio() throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-Dquarkus.oidc.tenant-enabled=false",
                "-jar",
                jar().toString())
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Waits until it listens, and returns the address of its Confluent-compatible API. */
  public String url() throws IOException {
    await()
        .atMost(Duration.ofMinutes(3))
        .until(() -> !process.isAlive() || Files.readString(log).contains("Listening on"));
    assertThat(Files.readString(log)).contains("Listening on");
    return "http://127.0.0.1:%d/apis/ccompat/v6".formatted(port);
  }

  private static Path jar() throws IOException {
    Path dir = HubcapProcess.home().resolve("it-tests/target/apicurio");
    assertThat(dir).as("Apicurio, which mvn verify -Ppeers unpacks").isDirectory();
    try (Stream<Path> files = Files.list(dir)) {
      return files.filter(file -> file.toString().endsWith("-runner.jar")).findAny().orElseThrow();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
