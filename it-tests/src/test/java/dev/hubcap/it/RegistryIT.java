package dev.hubcap.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.hubcap.registry.InstanceSettings;
import dev.hubcap.registry.RegistryServer;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The registry and its client, on a real broker. */
class RegistryIT {
  private final String deployment = "r" + UUID.randomUUID();
  private final String topic = new Topics(deployment).schemas();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Instance> instances = new ArrayList<>();

  private record Instance(RegistryServer registry, HttpServer http) {
    URI uri() {
      return URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    }

    /** A new one each time, so that answers come from the server and not from a cache. */
    SchemaRegistry client() {
      return new RestSchemaRegistry(List.of(uri()));
    }

    void stop() {
      http.stop(0);
      registry.close();
    }
  }

  @AfterEach
  void stopInstances() {
    instances.forEach(Instance::stop);
    threads.shutdownNow();
  }

  @Test
  void idsSurviveARestart() throws Exception {
    Instance first = start();
    Schema largest = noted("x".repeat(899_000));
    assertThat(first.client().register("a", noted("one"))).isEqualTo(1);
    assertThat(first.client().register("a", largest)).isEqualTo(2);
    first.stop();

    SchemaRegistry client = start().client();

    assertThat(client.schema(2)).isEqualTo(largest);
    assertThat(client.register("a", noted("one"))).isEqualTo(1);
    assertThat(client.register("a", noted("three"))).isEqualTo(3);
  }

  @Test
  void aMasterThatCannotBeReachedIsFencedByItsSuccessor() throws Exception {
    Instance first = start();
    first.client().register("a", noted("one"));
    assertThatThrownBy(this::start).hasMessageContaining("Wrong credential");
    first.http().removeContext("/");
    Instance second = start();
    first.http().createContext("/", first.registry().handler());

    SchemaRegistry impatient = new RestSchemaRegistry(List.of(first.uri()), Duration.ofSeconds(1));
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> impatient.register("a", noted("refused")))
                    .isInstanceOf(RegistryUnavailableException.class)
                    .hasMessageContaining("has taken over"));

    SchemaRegistry both = new RestSchemaRegistry(List.of(first.uri(), second.uri()));
    assertThat(both.register("a", noted("two"))).isEqualTo(2);
    assertThat(first.client().schema(2)).isEqualTo(noted("two"));
  }

  @Test
  void opensATopicOfTheFirstFormat() throws Exception {
    createTopic(
        new NewTopic(topic, 1, (short) 1)
            .configs(Map.of("retention.ms", "-1", "retention.bytes", "-1")));
    try (KafkaProducer<byte[], byte[]> earlier = producer(Map.of())) {
      send(earlier, "{'format':1,'type':'takeover','writer':'5d0c2f0e'}");
      send(
          earlier,
          "{'format':1,'type':'version','subject':'a','version':1,'id':1,'schema':'\\'int\\''}");
    }

    SchemaRegistry client = start().client();

    assertThat(client.schema(1)).isEqualTo(Schema.create(Schema.Type.INT));
    assertThat(client.register("a", noted("two"))).isEqualTo(2);
  }

  @Test
  void concurrentRegistrationsAgreeOnOneIdForEachSchema() throws Exception {
    Instance instance = start();
    List<Schema> schemas = IntStream.range(0, 15).mapToObj(i -> noted("n" + i)).toList();
    List<Callable<List<Integer>>> writers = new ArrayList<>();
    for (String subject : List.of("a", "a", "b", "b", "c", "d")) {
      SchemaRegistry client = instance.client();
      writers.add(() -> schemas.stream().map(schema -> client.register(subject, schema)).toList());
    }

    List<Future<List<Integer>>> answers = threads.invokeAll(writers);

    List<Integer> ids = answers.get(0).get();
    for (Future<List<Integer>> answer : answers) {
      assertThat(answer.get()).isEqualTo(ids);
    }
    instance.stop();
    assertThat(ids.stream().map(start().client()::schema)).containsExactlyElementsOf(schemas);
  }

  @Test
  void aWriteLeftOpenByAKilledInstanceIsAborted() throws Exception {
    start().stop();
    KafkaProducer<byte[], byte[]> killed = producer(Map.of("transactional.id", topic + ".writer"));
    killed.initTransactions();
    killed.beginTransaction();
    send(
        killed,
        "{'format':1,'type':'version','subject':'a','version':1,'id':1,'schema':'\\'string\\''}");
    killed.close(Duration.ZERO);

    Instance next = start();
    assertThat(next.client().register("a", noted("one"))).isEqualTo(1);
    next.stop();
    assertThat(start().client().schema(1)).isEqualTo(noted("one"));
  }

  @Test
  void aWriterThatLostItsEpochWithoutASuccessorRecovers() throws Exception {
    Instance instance = start();
    try (Admin admin = Admin.create(settings())) {
      admin.fenceProducers(List.of(topic + ".writer")).all().get();
    }

    assertThat(instance.client().register("a", noted("one"))).isEqualTo(1);
  }

  @Test
  void refusesARecordOfANewerFormat() throws Exception {
    start().stop();
    try (KafkaProducer<byte[], byte[]> newer = producer(Map.of())) {
      send(newer, "{'format':99}");
    }

    assertThatThrownBy(this::start).hasMessageContainingAll(topic, "offset", "Upgrade Hubcap");
  }

  @Test
  void refusesATopicThatHasLostRecords() throws Exception {
    start().stop();
    try (Admin admin = Admin.create(settings())) {
      TopicPartition partition = new TopicPartition(topic, 0);
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(1))).all().get();
    }

    assertThatThrownBy(this::start).hasMessageContaining("has lost offset 0");
  }

  @Test
  void refusesATopicThatWouldLoseRecords() throws Exception {
    createTopic(new NewTopic(topic, 1, (short) 1).configs(Map.of("retention.ms", "60000")));

    assertThatThrownBy(this::start).hasMessageContaining("retention.ms=-1");
  }

  @Test
  void refusesATopicWithSeveralPartitions() throws Exception {
    createTopic(new NewTopic(topic, 2, (short) 1));

    assertThatThrownBy(this::start).hasMessageContaining("has 2 partitions");
  }

  private Instance start() throws IOException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    http.setExecutor(threads);
    http.start();
    URI url = URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    RegistryServer registry;
    try {
      registry =
          RegistryServer.start(
              settings(), new InstanceSettings(deployment, 1, url, null, null, null), () -> {});
    } catch (IllegalStateException e) {
      http.stop(0);
      throw e;
    }
    http.createContext("/", registry.handler());
    Instance instance = new Instance(registry, http);
    instances.add(instance);
    return instance;
  }

  private void createTopic(NewTopic description) throws Exception {
    try (Admin admin = Admin.create(settings())) {
      admin.createTopics(List.of(description)).all().get();
      await().until(() -> admin.listTopics().names().get().contains(topic));
    }
  }

  private void send(KafkaProducer<byte[], byte[]> producer, String json) throws Exception {
    producer.send(new ProducerRecord<>(topic, json.replace('\'', '"').getBytes(UTF_8))).get();
  }

  private static KafkaProducer<byte[], byte[]> producer(Map<String, Object> extra) {
    Map<String, Object> settings = new HashMap<>(settings());
    settings.putAll(extra);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private static Map<String, Object> settings() {
    return Map.of("bootstrap.servers", TestBroker.shared().bootstrapServers());
  }

  private static Schema noted(String note) {
    Schema schema = Schema.create(Schema.Type.INT);
    schema.addProp("note", note);
    return schema;
  }
}
