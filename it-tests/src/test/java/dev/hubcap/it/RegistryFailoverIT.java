package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.cli.embedded.FreePorts;
import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.KafkaCable;
import dev.hubcap.schemas.registry.HttpClients;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Instances as processes, under concurrent registrations. Prints how long each fault held writes.
 */
class RegistryFailoverIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ConditionFactory PATIENTLY =
      await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(50));

  private record Acknowledged(
      String subject, Schema schema, int id, long sentNanos, long atNanos) {}

  private interface Fault {
    void cause() throws Exception;
  }

  @TempDir private Path directory;
  private final Map<Integer, Integer> ports =
      Map.of(1, FreePorts.next(), 2, FreePorts.next(), 3, FreePorts.next());
  private final Map<Integer, HubcapProcess> processes = new HashMap<>();
  private final Queue<Acknowledged> acknowledged = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> writers = new ArrayList<>();
  private volatile boolean writing = true;

  @AfterEach
  void stop() {
    writing = false;
    threads.shutdownNow();
    processes.values().forEach(HubcapProcess::kill);
  }

  @Test
  void nothingAcknowledgedIsLost() throws Exception {
    String broker = TestBroker.shared().bootstrapServers();
    Files.writeString(directory.resolve("registry.key"), "a secret that the instances share\n");
    try (KafkaCable cable = new KafkaCable(broker)) {
      start(2, cable.bootstrapServers());
      start(3, broker);
      processes.values().forEach(process -> process.awaitOutput("is running"));
      awaitCluster(3, 2, List.of(2, 3));
      Stream.of(List.of(2, 3, 1), List.of(3, 1, 2), List.of(1, 2, 3)).forEach(this::startWriter);
      awaitWrites();

      measure("a lower id joins", () -> start(1, broker), 1, List.of(1, 2, 3));
      measure("the master is frozen", () -> signal(1, "STOP"), 2, List.of(2, 3));
      measure("it wakes", () -> signal(1, "CONT"), 1, List.of(1, 2, 3));
      measure("the master is killed", () -> processes.get(1).kill(), 2, List.of(2, 3));
      cutOffMaster(cable);
      measure("it is back", cable::mend, 2, List.of(2, 3));

      writing = false;
      for (Future<?> writer : writers) {
        writer.get();
      }
      assertThat(acknowledged).extracting(Acknowledged::id).doesNotHaveDuplicates();
      assertHasAllAcknowledged(2);
      assertHasAllAcknowledged(3);
      processes.get(2).stop().succeeded();
    }
  }

  /** It keeps its clients and the other instances, and loses Kafka. */
  private void cutOffMaster(KafkaCable cable) throws Exception {
    measure(
        "the master is cut off",
        () -> {
          cable.cut();
          assertThat(send(2, "/schemas/ids/1", null).statusCode()).isEqualTo(200);
          assertThat(send(2, "/subjects/refused/versions", "{\"schema\":\"[]\"}").body())
              .contains("50001");
        },
        3,
        List.of(3));
  }

  private void measure(String event, Fault fault, int master, List<Integer> members)
      throws Exception {
    long last = System.nanoTime();
    fault.cause();
    awaitCluster(3, master, members);
    awaitWrites();
    long longest = 0;
    // A slow one may have been committed before the fault, and then needs no master.
    long[] quick =
        acknowledged.stream()
            .filter(write -> write.atNanos() - write.sentNanos() < Duration.ofSeconds(1).toNanos())
            .mapToLong(Acknowledged::atNanos)
            .sorted()
            .toArray();
    for (long at : quick) {
      longest = Math.max(longest, at - last);
      last = Math.max(last, at);
    }
    System.out.printf(
        "Registry: %s; writes pause for %d ms (%d so far).%n",
        event, longest / 1_000_000, acknowledged.size());
  }

  private void awaitCluster(int asked, int master, List<Integer> members) {
    PATIENTLY.untilAsserted(
        () -> {
          JsonNode cluster = JSON.readTree(send(asked, "/cluster", null).body());
          assertThat(cluster.path("master").asInt()).isEqualTo(master);
          assertThat(cluster.path("members")).map(JsonNode::asInt).isEqualTo(members);
        });
  }

  private void awaitWrites() throws Exception {
    int before = acknowledged.size();
    PATIENTLY.until(
        () -> acknowledged.size() > before + 10 || writers.stream().anyMatch(Future::isDone));
    for (Future<?> writer : writers) {
      if (writer.isDone()) {
        writer.get();
      }
    }
  }

  private void startWriter(List<Integer> order) {
    SchemaRegistry client = new RestSchemaRegistry(order.stream().map(this::url).toList());
    writers.add(
        threads.submit(
            () -> {
              for (int count = 0; writing; count++) {
                String subject = "s" + count % 7;
                Schema schema = Schema.create(Schema.Type.INT);
                schema.addProp("note", order + "/" + count);
                try {
                  long sent = System.nanoTime();
                  int id = client.register(subject, schema);
                  acknowledged.add(new Acknowledged(subject, schema, id, sent, System.nanoTime()));
                } catch (RegistryUnavailableException e) {
                  // Not acknowledged, so nothing is promised.
                }
              }
            }));
  }

  private void assertHasAllAcknowledged(int instance) {
    PATIENTLY.untilAsserted(
        () -> {
          Map<Integer, String> held = new HashMap<>();
          for (JsonNode version : JSON.readTree(send(instance, "/schemas", null).body())) {
            String meaning = version.path("subject").asText() + version.path("schema").asText();
            assertThat(held.put(version.path("id").asInt(), meaning)).isNull();
          }
          assertThat(held.values()).noneMatch(meaning -> meaning.startsWith("refused"));
          acknowledged.forEach(
              write ->
                  assertThat(held.get(write.id())).isEqualTo(write.subject() + write.schema()));
        });
  }

  private void start(int id, String broker) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve(id + ".yaml"),
            """
            name: failover
            kafka: { bootstrap.servers: "%s" }
            registry: { secret-file: registry.key }
            nodes:
              hub: { url: "jdbc:postgresql://127.0.0.1/unused", user: u, hub: true }
              s1: { url: "jdbc:postgresql://127.0.0.1/unused_too", user: u }
            """
                .formatted(broker));
    HubcapProcess process =
        HubcapProcess.start(
            Map.of(),
            List.of(
                "registry", "--id", "" + id, "--listen", url(id).getAuthority(), "-c", "" + file));
    processes.put(id, process);
  }

  private void signal(int id, String name) throws Exception {
    String command = "kill -s %s %d".formatted(name, processes.get(id).handle().pid());
    assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
  }

  private URI url(int id) {
    return URI.create("http://127.0.0.1:" + ports.get(id));
  }

  private HttpResponse<String> send(int id, String path, String body) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url(id).resolve(path)).timeout(Duration.ofMinutes(1));
    if (body != null) {
      request.header("Content-Type", "application/json").POST(BodyPublishers.ofString(body));
    }
    return HttpClients.trusting(null).send(request.build(), BodyHandlers.ofString());
  }
}
