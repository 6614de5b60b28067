package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.cli.embedded.FreePorts;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.SelfSigned;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.Worker;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.registry.RegistryAccess;
import dev.hubcap.schemas.registry.RegistryUpkeep;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A deployment whose registry has TLS, a token and a second instance. */
class RegistryDeploymentIT {
  private static final String TOKEN = "token/with@punctuation";
  private static final String LISTEN = "127.0.0.1:" + FreePorts.next();

  private static Cluster cluster;
  private static HubcapProcess instance;
  private static SelfSigned tls;
  private static Path secret;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    tls = SelfSigned.in(directory);
    secret = Files.writeString(directory.resolve("registry.key"), "a secret that they share");
    cluster =
        new Cluster()
            .node("hub", Servers.shared(Servers.NEWEST))
            .node("s1", Servers.shared(Servers.NEWEST))
            .http(
                "token: '%s', tls: { cert-file: '%s', key-file: '%s' }"
                    .formatted(TOKEN, tls.certFile(), tls.keyFile()))
            .settings(settings(secret));
    instance = cluster.spawn("registry", "--id", "1", "--listen", LISTEN);
    cluster.start();
    instance.awaitOutput("is running");
  }

  private static String settings(Path secretFile) {
    return "registry: { secret-file: '%s', instances: 'https://%s' }".formatted(secretFile, LISTEN);
  }

  @AfterAll
  static void stop() {
    instance.kill();
    cluster.close();
  }

  @Test
  void onlyTheTokenOpensItAndNothingShowsTheToken() throws Exception {
    RegistryAccess anonymous =
        new RegistryAccess(List.of(Endpoints.http(cluster.deployment())), tls.certFile());

    assertThatThrownBy(() -> new RestSchemaRegistry(anonymous).schema(1))
        .hasMessageContaining("needs its HTTP token");
    assertThat(
            new Worker(cluster).get("/connectors?expand=info")
                + new Worker(cluster).get("/connectors/" + cluster.name() + ".apply.s1/tasks")
                + Files.readString(cluster.dataDir().resolve("logs/hubcap.log"))
                + cluster.run().err())
        .contains("hubcap.registry.urls")
        .doesNotContain("punctuation");
  }

  @Test
  void aWrongCredentialAndWrongUsageAreRefused() throws Exception {
    String listen = "127.0.0.1:" + FreePorts.next();
    cluster.settings(settings(Files.writeString(secret.resolveSibling("other.key"), "another")));
    try {
      cluster
          .spawn("registry", "--id", "0", "--listen", listen)
          .outcome()
          .failed(1, "Wrong credential");
      cluster.hubcap("registry", "--listen", listen).failed(2, "Give --id");
      cluster.settings(settings(secret).replace("https:", "http:"));
      cluster.hubcap("status").failed(2, "registry.instances: expected https://");
      cluster.settings("");
      cluster.hubcap("registry", "--id", "0", "--listen", listen).failed(2, "secret-file");
    } finally {
      cluster.settings(settings(secret)).file();
    }
  }

  @Test
  void aCertificateForAnotherHostIsRefused() {
    cluster
        .spawn("registry", "--id", "0", "--listen", "localhost:" + FreePorts.next())
        .outcome()
        .failed(2, "The certificate must name that host");
  }

  @Test
  void runRefusesAnotherRegistryThanThatOfItsRecords(@TempDir Path directory) throws Exception {
    String other = Endpoints.registry(cluster.deployment()).addresses().get(0) + "/another";
    Path file =
        Files.writeString(
            directory.resolve("hubcap.yaml"),
            Files.readString(cluster.file())
                .replace(
                    settings(secret),
                    "registry: { url: '%s', ca-file: '%s' }".formatted(other, tls.certFile())));

    HubcapProcess.start(Map.of(), List.of("run", "-c", file.toString()))
        .outcome()
        .failed(1, "written with Hubcap's own registry", "Remove registry.url");
  }

  @Test
  void noInstanceBeginsAnEmptyRegistryForRecordsThatExist(@TempDir Path directory)
      throws Exception {
    String name = cluster.name() + "x";
    try (KafkaProducer<String, String> router =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer());
        Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
      String status = new Topics(name).status();
      admin.createTopics(List.of(new NewTopic(status, 1, (short) 1))).all().get();
      router.send(new ProducerRecord<>(status, "a report")).get();
    }
    Path file =
        Files.writeString(
            directory.resolve("hubcap.yaml"),
            Files.readString(cluster.file()).replace("name: " + cluster.name(), "name: " + name));
    String listen = "127.0.0.1:" + FreePorts.next();

    HubcapProcess.start(
            Map.of(), List.of("registry", "--id", "1", "--listen", listen, "-c", file.toString()))
        .outcome()
        .failed(1, "the topic " + name + ".schemas was lost");
  }

  @Test
  void cleanUpRemovesOnlyWhatNothingUsesAndReplicationOutlastsTheMaster() throws Exception {
    RegistryAccess access = Endpoints.registry(cluster.deployment());
    String prefix = Dictionary.subjectPrefix(cluster.name());
    Node hub = cluster.get("hub");
    hub.execute(
        "CREATE TABLE live (id int PRIMARY KEY)",
        "CREATE TABLE gone (id int PRIMARY KEY)",
        "CREATE TABLE refusing (id int PRIMARY KEY)",
        "INSERT INTO live VALUES (1)");
    cluster.settle();
    cluster.get("s1").executeLocally("ALTER TABLE refusing ADD CHECK (id < 5)");
    hub.execute(
        "INSERT INTO refusing VALUES (5)",
        "ALTER TABLE refusing ADD COLUMN more int",
        "ALTER TABLE live RENAME TO renamed",
        "DROP TABLE gone");
    cluster.hubcap("wait").failed(1, "parked");
    new RestSchemaRegistry(access)
        .register(prefix + "public.theirs", Schema.create(Schema.Type.INT));
    assertThat(cleanUp("--dry-run")).isEmpty();

    expireRecords();
    hub.execute("CREATE TABLE recent (id int)", "DROP TABLE recent");
    cluster.hubcap("wait").failed(1, "parked");
    JsonNode planned = cleanUp("--dry-run");

    assertThat(planned.findValuesAsText("subject"))
        .containsExactly(prefix + "public.gone", prefix + "public.live");
    assertThat(cleanUp()).isEqualTo(planned);
    assertThat(new RegistryUpkeep(access).entries(prefix + "public."))
        .extracting(entry -> entry.subject().substring(prefix.length()))
        .containsExactly(
            "public.recent",
            "public.refusing",
            "public.refusing",
            "public.renamed",
            "public.theirs");
    TableVersion removed =
        new Dictionary(new RestSchemaRegistry(access), cluster.name())
            .version(planned.get(0).path("id").asInt());
    assertThat(removed.name().table()).isEqualTo("gone");

    // Capture remembers the id of the removed version, and needs a master for the new one.
    instance.stop().succeeded();
    hub.execute(
        "ALTER TABLE renamed RENAME TO live",
        "INSERT INTO live VALUES (2)",
        "ALTER TABLE live ADD COLUMN note text",
        "INSERT INTO live VALUES (3, 'new')");
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> cluster.get("s1").rows("live").equals(hub.rows("live")));
  }

  private static JsonNode cleanUp(String... flags) {
    List<String> arguments = new ArrayList<>(List.of("registry", "clean-up", "--json"));
    arguments.addAll(List.of(flags));
    return cluster.hubcap(arguments.toArray(String[]::new)).succeeded().json().path("removed");
  }

  /** As retention would, but only what the router and apply have read. */
  private static void expireRecords() throws Exception {
    Topics topics = new Topics(cluster.name());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
      Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
      Stream.of(topics.journal(), topics.capture("hub"), topics.capture("s1"), topics.apply("s1"))
          .forEach(topic -> latest.put(new TopicPartition(topic, 0), OffsetSpec.latest()));
      Map<TopicPartition, RecordsToDelete> read = new HashMap<>();
      admin
          .listOffsets(latest)
          .all()
          .get()
          .forEach((topic, end) -> read.put(topic, RecordsToDelete.beforeOffset(end.offset())));
      cluster.hubcap("wait").failed(1, "parked");
      admin.deleteRecords(read).all().get();
    }
  }
}
