package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hubcap.cli.connect.ConnectClient;
import dev.hubcap.cli.connect.ConnectRefusedException;
import dev.hubcap.cli.connect.ConnectUnavailableException;
import dev.hubcap.cli.embedded.EmbeddedBroker;
import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.cli.embedded.EmbeddedWorker;
import dev.hubcap.cli.embedded.FreePorts;
import dev.hubcap.cli.embedded.StartupException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPartsIT {
  @TempDir Path dir;

  @Test
  void brokerKeepsItsDataAcrossARestartOnAnotherPort() throws Exception {
    // What a kill during the first start leaves behind.
    Files.writeString(
        Files.createDirectory(dir.resolve("formatting")).resolve("meta.properties"), "vers");

    try (EmbeddedBroker broker = EmbeddedBroker.start(dir, freeAddress());
        Admin admin = Admin.create(clientOf(broker));
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(clientOf(broker), new StringSerializer(), new StringSerializer())) {
      admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1))).all().get();
      producer.send(new ProducerRecord<>("kept", "Chan")).get();

      ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "kept");
      assertThat(admin.describeConfigs(List.of(topic)).all().get().get(topic).get("flush.messages"))
          .satisfies(entry -> assertThat(entry.value()).isEqualTo("1"));
      assertThatThrownBy(() -> EmbeddedBroker.start(dir, freeAddress()))
          .isInstanceOf(StartupException.class)
          .hasMessageContaining("Another embedded Kafka broker is using");
    }

    try (EmbeddedBroker broker = EmbeddedBroker.start(dir, freeAddress());
        KafkaConsumer<String, String> consumer =
            new KafkaConsumer<>(
                clientOf(broker), new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition("kept", 0)));
      consumer.seekToBeginning(consumer.assignment());
      assertThat(consumer.poll(Duration.ofSeconds(30)))
          .extracting(ConsumerRecord::value)
          .containsExactly("Chan");
    }
  }

  @Test
  void brokerSaysWhatToDoAboutAPortInUse() throws Exception {
    InetSocketAddress address = freeAddress();
    try (ServerSocket other = new ServerSocket()) {
      other.bind(address);
      assertThatThrownBy(() -> EmbeddedBroker.start(dir, address))
          .isInstanceOf(StartupException.class)
          .hasMessageContainingAll("127.0.0.1:" + address.getPort(), "set kafka.embedded");
    }
  }

  @Test
  void workerTakesChangesOnlyWithItsToken() throws Exception {
    Map<String, String> kafka = Map.of("bootstrap.servers", TestBroker.shared().bootstrapServers());
    ConnectClient client;
    try (EmbeddedWorker worker = EmbeddedWorker.start(kafka, "guarded", dir, Map.of())) {
      client = ConnectClient.ofWorkerIn(dir).orElseThrow();
      assertThat(Files.getPosixFilePermissions(dir.resolve("connect-worker")))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));

      assertThat(withoutToken("GET", client.url(), "/connectors")).isEqualTo(200);
      assertThat(withoutToken("PUT", client.url(), "/connectors/idle/config")).isEqualTo(401);
      assertThat(withoutToken("PUT", client.url(), "/admin/loggers/root")).isEqualTo(401);
      // The guard leaves this one to Connect, which wants a worker's signature.
      assertThat(withoutToken("POST", client.url(), "/connectors/idle/tasks")).isEqualTo(400);
      assertThat(client.connectors()).isEmpty();

      assertThatThrownBy(() -> client.put("idle", Map.of("connector.class", "NoSuchClass")))
          .isInstanceOf(ConnectRefusedException.class)
          .hasMessageContaining("NoSuchClass");
      client.put("idle", Map.of("connector.class", IdleSink.class.getName(), "topics", "none"));
      awaitTask(client, "RUNNING");
      client.pause("idle");
      awaitTask(client, "PAUSED");
      client.resume("idle");
      awaitTask(client, "RUNNING");
      client.delete("idle");
      assertThat(client.connectors()).isEmpty();
    }
    assertThat(ConnectClient.ofWorkerIn(dir)).isEmpty();
    assertThatThrownBy(client::connectors).isInstanceOf(ConnectUnavailableException.class);
  }

  @Test
  void databaseKeepsItsDataAcrossAStopAndACrash() throws Exception {
    try (EmbeddedDatabase database = EmbeddedDatabase.start(dir, Map.of("work_mem", "5MB"))) {
      assertThat(query(database, "SHOW server_version")).startsWith("18.");
      assertThat(query(database, "SHOW wal_level")).isEqualTo("logical");
      assertThat(query(database, "SHOW work_mem")).isEqualTo("5MB");
      assertThatThrownBy(
              () -> DriverManager.getConnection(database.url("postgres"), "postgres", "wrong"))
          .hasMessageContaining("password authentication failed");
      query(database, "CREATE TABLE kept AS SELECT 'Chan' AS name");

      database.crash();
      database.startAgain();
      database.stop();
      assertThatThrownBy(() -> database.connect("postgres")).isInstanceOf(SQLException.class);
    }
    try (EmbeddedDatabase database = EmbeddedDatabase.start(dir)) {
      assertThat(query(database, "TABLE kept")).isEqualTo("Chan");
    }
    assertThatThrownBy(() -> EmbeddedDatabase.start(dir, Map.of("wal_level", "lots")))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("wal_level");
  }

  @Test
  void databaseRunsAnOlderVersion() throws Exception {
    Path archive =
        Path.of(System.getProperty("hubcap.home"), "it-tests/target/postgres/postgres-14.jar");
    try (EmbeddedDatabase database = EmbeddedDatabase.start(dir, Map.of(), archive)) {
      assertThat(query(database, "SHOW server_version")).startsWith("14.");
    }
  }

  private static InetSocketAddress freeAddress() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), FreePorts.next());
  }

  private static Map<String, Object> clientOf(EmbeddedBroker broker) {
    return Map.of("bootstrap.servers", broker.bootstrapServers());
  }

  private static void awaitTask(ConnectClient client, String state) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(client.status("idle"))
                    .hasValueSatisfying(status -> assertThat(status.taskState()).isEqualTo(state)));
  }

  private static int withoutToken(String method, URI worker, String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(worker.resolve(path))
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(method.equals("GET") ? "" : "[]"))
            .build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.discarding()).statusCode();
  }

  /** The first value of the result, or "" if there is no result. */
  private static String query(EmbeddedDatabase database, String sql) throws SQLException {
    try (Connection connection = database.connect("postgres");
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      ResultSet result = statement.getResultSet();
      result.next();
      return result.getString(1);
    }
  }
}
