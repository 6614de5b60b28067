package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Runs the scripts in src/test/confluent, which use Confluent's own npm client. */
public final class ConfluentClient {
  private static final Path SOURCES = HubcapProcess.home().resolve("it-tests/src/test/confluent");
  private static final Path INSTALLED = HubcapProcess.home().resolve("it-tests/target/confluent");
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, String> environment;

  /** Fails, and does not skip, where node or npm is missing. */
  public ConfluentClient(URI registry, String token) throws IOException, InterruptedException {
    environment = Map.of("REGISTRY_URL", registry.toString(), "REGISTRY_TOKEN", token);
    Files.createDirectories(INSTALLED);
    try (Stream<Path> sources = Files.list(SOURCES)) {
      for (Path source : sources.filter(Files::isRegularFile).toList()) {
        Files.copy(
            source, INSTALLED.resolve(source.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
    Path lock = INSTALLED.resolve("package-lock.json");
    Path installedLock = INSTALLED.resolve("node_modules/installed-lock.json");
    if (!Files.exists(installedLock) || Files.mismatch(lock, installedLock) >= 0) {
      execute("", "npm", "ci", "--prefer-offline");
      Files.copy(lock, installedLock);
    }
  }

  /** Returns what a script that must succeed has printed. */
  public String run(String script) throws IOException, InterruptedException {
    return execute("", "node", script);
  }

  /** An array with each record's value, and its key if that is a feed's. Bytes come as hex. */
  public JsonNode decode(List<ConsumerRecord<byte[], byte[]>> records)
      throws IOException, InterruptedException {
    ArrayNode input = JSON.createArrayNode();
    records.forEach(
        record ->
            input
                .addObject()
                .put("topic", record.topic())
                .put("key", record.topic().contains(".feed.") ? record.key() : null)
                .put("value", record.value()));
    return JSON.readTree(execute(input.toString(), "node", "decode.js"));
  }

  private String execute(String input, String... command) throws IOException, InterruptedException {
    Path dir = Servers.newDirectory("confluent");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(INSTALLED.toFile())
            .redirectInput(Files.writeString(dir.resolve("in"), input).toFile())
            .redirectOutput(dir.resolve("out").toFile())
            .redirectError(dir.resolve("err").toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("%s has ended", command[1]).isTrue();
    } finally {
      process.destroyForcibly();
    }
    return new Outcome(
            process.exitValue(),
            Files.readString(dir.resolve("out")),
            Files.readString(dir.resolve("err")))
        .succeeded()
        .out();
  }
}
