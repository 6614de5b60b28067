package dev.hubcap.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.ConfluentClient;
import dev.hubcap.it.harness.FeedTap;
import dev.hubcap.it.harness.FeedTap.Event;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.TopicTap;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Feeds from real databases. Confluent's client is tried on the same deployment, to save time. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FeedsIT {
  private static final String SETTINGS =
      """
      conflicts: [{ table: public.accounts, additive: [balance] }]
      feeds: { include: ["*.*"], exclude: [public.private] }
      """;
  private static final String TOKEN = "for-the-feeds-test";
  private static final int LAST = Order.DEFAULT + 1;

  private static Cluster cluster;
  private static Node hub;
  private static Node s1;
  private static FeedTap feeds;

  @BeforeAll
  static void start() {
    cluster =
        new Cluster()
            .node("hub", Servers.shared(18))
            .node("s1", Servers.shared(16))
            .http("token: " + TOKEN)
            .settings(SETTINGS);
    hub = cluster.get("hub");
    s1 = cluster.get("s1");
    hub.execute("CREATE TABLE accounts (id int PRIMARY KEY, owner text, balance int)");
    feeds = new FeedTap(cluster.start());
  }

  @AfterAll
  static void stop() {
    feeds.close();
    cluster.close();
  }

  @Test
  void valuesAreTypedAndWhatAvroCannotHoldStaysText() {
    s1.execute(
        """
        CREATE TABLE typed (id uuid PRIMARY KEY, "unit price" numeric(6,2), n numeric, r numeric(2,-3), f float8,
          d date, t time, ts timestamp, tz timestamptz(3), tags text[], m int[], i interval, b bytea);
        INSERT INTO typed VALUES
          ('00000000-0000-0000-0000-000000000001', -12.5, 1.500, 12000, 0.1, '0044-03-15 BC', '01:02:03.5',
           '2020-02-29 10:00:00.000001', '0044-03-15 12:00+02 BC', ARRAY['a,"b', NULL, 'NULL'], '{1,2}', '1 mon', NULL),
          ('00000000-0000-0000-0000-000000000002', 'NaN', 'Infinity', NULL, 'NaN', 'infinity', '24:00',
           '294276-12-31 23:59:59', '-infinity', '[0:0]={a}', '{{1},{2}}', NULL, NULL),
          ('00000000-0000-0000-0000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\\x00ff')
        """);
    feeds.settle();

    List<Event> events = feeds.read("public.typed");
    assertThat(events.get(0).row("after"))
        .endsWith(
            "1|-12.50|1.500|12000|0.1|-0043-03-15|01:02:03.500|2020-02-29T10:00:00.000001"
                + "|-0043-03-15T10:00:00Z|[a,\"b, null, NULL]|[1, 2]|1 mon|null");
    assertThat(events.get(1).row("after"))
        .endsWith(
            "2|NaN|Infinity|null|NaN|infinity|24:00:00|294276-12-31 23:59:59|-infinity|[0:0]={a}|{{1},{2}}|null|null");
    assertThat(events.get(2).get("after").get("b")).isEqualTo(ByteBuffer.wrap(new byte[] {0, -1}));
    assertThat(events.get(0).key().get("id")).isEqualTo(events.get(0).get("after").get("id"));
    assertThat(events.get(0).get("source").get("origin")).hasToString("s1");
  }

  @Test
  void schemasFollowDdl() {
    hub.execute(
        "CREATE TABLE items (id int PRIMARY KEY, a int); INSERT INTO items VALUES (1, 1)",
        "ALTER TABLE items ADD b text; UPDATE items SET b = 'x'",
        "ALTER TABLE items RENAME a TO c; UPDATE items SET id = 2",
        "ALTER TABLE items DROP b, ALTER c TYPE text; UPDATE items SET c = '7'",
        "ALTER TABLE items ALTER c TYPE date USING '2000-01-01'::date + c::int",
        "ALTER TABLE items RENAME TO \"Göods\"; INSERT INTO \"Göods\" VALUES (3, NULL)",
        "TRUNCATE \"Göods\"",
        "CREATE TABLE parts (n int) PARTITION BY LIST (n); CREATE TABLE parts_1 PARTITION OF parts DEFAULT",
        "INSERT INTO parts VALUES (1), (1); DELETE FROM parts; DROP TABLE parts",
        "CREATE SCHEMA x; CREATE TABLE x.y_z AS SELECT 1 n; CREATE SCHEMA x_y; CREATE TABLE x_y.z AS SELECT 2 n",
        "CREATE SCHEMA was; CREATE TABLE was.t (n int); INSERT INTO was.t VALUES (1)",
        "ALTER SCHEMA was RENAME TO now; INSERT INTO now.t VALUES (2)",
        "CREATE TABLE back (id int PRIMARY KEY, v text); INSERT INTO back VALUES (1, 'x')",
        "ALTER TABLE back RENAME TO private; ALTER TABLE private RENAME TO back",
        "ALTER TABLE back ADD n serial; DELETE FROM back",
        "CREATE TABLE private AS SELECT 1 n");
    feeds.settle();

    List<Event> items = feeds.read("public.items");
    assertThat(items)
        .map(Event::toString)
        .containsExactly(
            "c 1|1", "u 1|1|x", "d", "tombstone", "c 2|1|x", "u 2|7", "t", "c 2|2000-01-08");
    assertThat(items.get(4).get("after").getSchema().getField("c").aliases()).containsExactly("a");
    assertThat(feeds.read("public.G-c3-b6ods")).hasToString("[c 3|null, t]");
    assertThat(feeds.read("public.back")).hasToString("[c 1|x, u 1|x|1, d, tombstone]");
    assertThat(feeds.read("was.t")).hasToString("[c 1]");
    assertThat(feeds.read("now.t")).hasToString("[c 2]");
    assertThat(feeds.read("public.parts_1"))
        .hasToString("[c 1, c 1, d, d, t]")
        .allMatch(event -> event.key() == null);
    try (TopicTap tap = new TopicTap(cluster)) {
      assertThat(tap.topics()).doesNotContain("feed.public.private", "feed.public.parts");
      // Kafka refuses x_y.z beside x.y_z.
      assertThat(tap.topics().stream().filter(topic -> topic.startsWith("feed.x")).sorted())
          .map(topic -> feeds.read(topic.substring("feed.".length())).toString())
          .containsExactly("[c 1]", "[c 2]");
    }
    assertThat(cluster.hubcap("status").succeeded().out())
        .containsPattern("feed.public.items +running +6");
  }

  @Test
  void theAgreedRowsArriveOnceAndInOrderThroughConflictsAndAKill() {
    hub.execute("INSERT INTO accounts SELECT n, 'new', 0 FROM generate_series(1, 20) n");
    feeds.settle();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    hub.execute("UPDATE accounts SET owner = 'hub', balance = balance + 1");
    s1.execute(
        "UPDATE accounts SET owner = 's1', balance = balance + 10",
        "DELETE FROM accounts WHERE id > 15",
        "INSERT INTO accounts VALUES (0, repeat('large', 400000), 0)");
    cluster.hubcap("resume", "propagation", "--all").succeeded();
    feeds.settle();
    try (TopicTap tap = new TopicTap(cluster)) {
      long end = tap.end("feed.public.accounts");
      hub.execute(
          "INSERT INTO accounts SELECT n, repeat(md5(n::text), 10), n FROM generate_series(100, 40000) n");
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(5))
          .until(() -> tap.end("feed.public.accounts") > end);
    }
    cluster.run().kill();
    s1.execute("UPDATE accounts SET balance = balance + 100 WHERE id < 5");
    cluster.startRun();
    feeds.settle();

    List<Event> events =
        feeds.read("public.accounts").stream().filter(event -> event.value() != null).toList();
    Map<Object, String> rows = new HashMap<>();
    for (Event event : events) {
      assertThat(rows.put(event.key().get("id"), event.row("after")))
          .isEqualTo(event.row("before"));
    }
    assertThat(rows.values().stream().filter(Objects::nonNull).sorted().toList())
        .contains("1|s1|111")
        .isEqualTo(hub.query("SELECT * FROM accounts").stream().sorted().toList());
    assertThat(events.stream().map(event -> (long) event.get("source").get("scn")).toList())
        .isSortedAccordingTo(Comparator.naturalOrder());
  }

  @Test
  @Tag("peers")
  void confluentsClientUsesTheRegistry() throws Exception {
    assertThat(confluent().run("registry-api.js").lines())
        .containsExactly(
            "authentication",
            "registration",
            "serializers",
            "references",
            "compatibility",
            "deletes");
  }

  @Test
  @Tag("peers")
  void confluentsClientDecodesFeedsAndHubcapsOwnRecords() throws Exception {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (TopicTap tap = new TopicTap(cluster)) {
      Map<String, Long> starts =
          Stream.of("capture.s1", "journal", "apply.hub").collect(toMap(topic -> topic, tap::end));
      s1.execute(
          "CREATE TABLE peer (id int PRIMARY KEY, name text, price numeric(6,2), at timestamptz, tags text[])",
          "INSERT INTO peer VALUES (1, 'Chán', 2.55, '2020-01-01 00:00+00', '{a,NULL}')",
          "ALTER TABLE peer RENAME name TO \"full name\"; UPDATE peer SET price = 'NaN', at = 'infinity'",
          "DELETE FROM peer");
      feeds.settle();
      records.addAll(tap.read("feed.public.peer", 0));
      starts.forEach((topic, start) -> records.addAll(tap.read(topic, start)));
      Stream.of("control", "status").forEach(topic -> records.addAll(tap.read(topic, 0)));
    }

    JsonNode decoded = confluent().decode(records);

    assertThat(decoded.at("/0/key")).hasToString("{\"id\":1}");
    assertThat(decoded.at("/0/value/after").toString().replace('"', '\''))
        .isEqualTo("{'id':1,'name':'Chán','price':'00ff','at':1577836800000000,'tags':['a',null]}");
    assertThat(decoded.at("/1/value/after").toString().replace('"', '\''))
        .isEqualTo(
            "{'id':1,'full_u0020name':'Chán','price':'NaN','at':'infinity','tags':['a',null]}");
    assertThat(decoded.at("/2/value/op").asText()).isEqualTo("d");
    assertThat(decoded.at("/3/value").isNull()).isTrue();
    assertThat(decoded.get(records.size() - 1).at("/value/members").findValuesAsText("node"))
        .containsExactly("hub", "s1");
    String name = HexFormat.of().formatHex("Chán".getBytes(UTF_8));
    assertThat(
            IntStream.range(4, records.size())
                .filter(place -> decoded.get(place).path("value").toString().contains(name))
                .mapToObj(place -> records.get(place).topic().substring(cluster.name().length()))
                .distinct())
        .containsExactlyInAnyOrder(".capture.s1", ".journal", ".apply.hub");
  }

  private static ConfluentClient confluent() throws Exception {
    return new ConfluentClient(Endpoints.http(cluster.deployment()), TOKEN);
  }

  @Test
  @Order(LAST)
  void aFeedThatCannotGoOnStopsAloneAndSaysWhy() throws Exception {
    hub.execute(
        "CREATE TABLE blobs (id int PRIMARY KEY, v text); CREATE TABLE small (id int PRIMARY KEY)",
        "INSERT INTO blobs VALUES (1, 'x'), (2, repeat('x', 8000000)), (3, 'x')",
        "INSERT INTO small VALUES (1)");
    feeds.settle();
    cluster.hubcap("status").failed(1, "The feed of public.blobs has stopped", "max-record-bytes");

    cluster.run().kill();
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()));
        TopicTap tap = new TopicTap(cluster)) {
      admin
          .deleteRecords(
              Map.of(tap.partition("journal"), RecordsToDelete.beforeOffset(tap.end("journal"))))
          .all()
          .get();
    }
    cluster
        .settings(SETTINGS.replace("exclude:", "max-record-bytes: 9000000, exclude:"))
        .startRun();
    hub.execute("INSERT INTO blobs VALUES (4, 'x'); INSERT INTO small VALUES (2)");
    feeds.settle();

    JsonNode status = cluster.status();
    JsonNode blobs = status.at("/feeds/topics/" + cluster.name() + ".feed.public.blobs");
    assertThat(status.path("healthy").asBoolean()).isFalse();
    assertThat(blobs.path("state").asText()).isEqualTo("aborted");
    assertThat(blobs.path("lastError").asText()).contains("no longer holds", "feeds.skip-through");
    assertThat(feeds.read("public.blobs")).hasToString("[c 1|x]");
    assertThat(feeds.read("public.small")).hasToString("[c 1, c 2]");
  }
}
