package dev.hubcap.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.TopicTap;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One history, searched in the journal and in its archive. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MiningIT {
  private static final int BULK = 20_000;

  @TempDir static Path dir;
  private static Cluster cluster;
  private static Node hub;
  private static Node s1;
  private static String xid;
  private static String lsnBefore;
  private static String lsnAfter;

  @BeforeAll
  static void makeHistory() {
    cluster =
        new Cluster()
            .node("hub", Servers.shared(18))
            .node("s1", Servers.shared(14))
            .settings("replicate: { record-user: ['public.order*'] }")
            .start();
    hub = cluster.get("hub");
    s1 = cluster.get("s1");
    hub.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, price numeric(9,2), note text)",
        "INSERT INTO orders VALUES (1, 10, E'=1+1\\033[2J'), (2, 20, NULL)",
        "CREATE TABLE bulk (id int PRIMARY KEY, body text)",
        "INSERT INTO bulk SELECT n, repeat('x', CASE n WHEN 7 THEN 600000 ELSE 40 END) FROM generate_series(1, %d) n"
            .formatted(BULK));
    cluster.settle();
    lsnBefore = s1.query("SELECT pg_current_wal_insert_lsn()").get(0);
    xid =
        s1.query("UPDATE orders SET price = -1 WHERE id = 1 RETURNING pg_current_xact_id()").get(0);
    lsnAfter = s1.query("SELECT pg_current_wal_insert_lsn()").get(0);
    cluster.settle();
    cluster.hubcap("archive", "--dir", dir.toString()).succeeded();

    cluster.hubcap("pause", "propagation", "s1").succeeded();
    s1.execute("UPDATE orders SET note = 'lost' WHERE id = 2");
    hub.execute("UPDATE orders SET note = 'kept' WHERE id = 2");
    await()
        .until(() -> cluster.hubcap("mine", "--where", "note = 'kept'").out().contains("UPDATE"));
    cluster.hubcap("resume", "propagation", "s1").succeeded();
    cluster.settle();
    hub.execute(
        "ALTER TABLE orders RENAME TO sales",
        "ALTER TABLE sales RENAME price TO amount",
        "ALTER TABLE sales DROP note",
        "DELETE FROM sales WHERE id = 1",
        "TRUNCATE bulk",
        "CREATE SCHEMA reports; CREATE VIEW reports.totals AS SELECT sum(amount) FROM sales",
        "SELECT hubcap.publish('closed', 'today')");
    cluster.settle();
    s1.executeLocally("UPDATE sales SET amount = 0");
    cluster.hubcap("verify", "--repair", "--table", "public.sales").succeeded();
    cluster.settle();
    cluster.hubcap("archive", "--dir", dir.toString()).succeeded();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Order(1)
  void aRowIsFollowedThroughRenamesWithTheDefinitionOfEachTime() {
    List<JsonNode> life = mine("--table", "sales", "--key", "1");
    assertThat(life)
        .map(change -> text(change, "origin", "tag", "table_name", "operation"))
        .containsExactly("hub null orders INSERT", "s1 01 orders UPDATE", "hub null sales DELETE");
    assertThat(life.get(1).get("old_row").toString())
        .startsWith("{\"id\":\"1\",\"price\":\"10.00\",\"note\"");
    assertThat(life.get(2).get("old_row").toString())
        .isEqualTo("{\"id\":\"1\",\"amount\":\"-1.00\"}");
    assertThat(life.get(2).get("undo_sql").asText()).startsWith("INSERT").contains("-1.00");

    JsonNode wrong = life.get(1);
    assertThat(mine("--table", "orders", "--where", "amount < 0", "--limit", "1"))
        .containsExactly(wrong);
    assertThat(mine("--origin", "s1", "--transaction", xid)).containsExactly(wrong);
    String user = s1.query("SELECT session_user").get(0);
    assertThat(mine("--user", user, "--origin", "s1", "--key", "1")).containsExactly(wrong);
    assertThat(mine("--user", user, "--table", "bulk", "--operation", "insert")).isEmpty();
    assertThat(mine("--scn", text(wrong, "scn"))).containsExactly(wrong);
    String time = text(wrong, "commit_time");
    assertThat(mine("--since", time, "--until", time)).containsExactly(wrong);
    assertThat(
            s1.query(
                "SELECT '%s'::pg_lsn BETWEEN '%s' AND '%s'"
                    .formatted(text(wrong, "lsn"), lsnBefore, lsnAfter)))
        .containsExactly("t");
  }

  @Test
  @Order(1)
  void conflictsStatementsEventsAndRepairsAreListed() {
    assertThat(mine("--operation", "conflict", "--where", "note = 'lost'"))
        .map(change -> text(change, "origin", "row_key", "detail"))
        .containsExactly("s1 id=2 update/update with hub, rule latest: existing kept");
    assertThat(mine("--operation", "ddl,truncate,event,repair", "--since", "1h ago"))
        .map(change -> text(change, "operation", "table_name", "detail"))
        .containsSubsequence(
            "DDL orders CREATE TABLE",
            "DDL sales ALTER TABLE",
            "TRUNCATE bulk null",
            "DDL totals CREATE VIEW",
            "EVENT event closed",
            "REPAIR sales null");
    assertThat(
            mine(
                "--query",
                "SELECT count(*) n, max(bytes) most FROM changes WHERE table_name = 'bulk' AND operation = 'INSERT'"))
        .map(row -> text(row, "n", "most"))
        .containsExactly(BULK + " 600001");
    assertThat(mine("--summary", "--table", "bulk"))
        .map(line -> text(line, "by", "value", "changes"))
        .contains("operation INSERT " + BULK);
  }

  @Test
  @Order(1)
  void wrongUsageAndMissingHistoryHaveTheirStatus() {
    cluster.hubcap("mine", "--since", "last tuesday").failed(2, "--since: cannot read");
    cluster.hubcap("mine", "--summary", "--query", "SELECT 1").failed(2, "not both");
    cluster.hubcap("mine", "--columns", "sql").failed(2, "redo_sql");
    cluster.hubcap("mine", "--until", "999999").failed(1, "The journal ends at SCN");
    cluster.hubcap("mine", "--dir", dir.resolve("none").toString()).failed(1, "does not exist");
    assertThat(cluster.hubcap("mine", "--table", "order").succeeded().err())
        .contains("No table of that exact name", "No changes");
  }

  @Test
  @Order(2)
  void aFollowerHasTheDirectoryToItselfAndAKillLosesNothing() {
    hub.execute("INSERT INTO sales VALUES (3, 3)");
    cluster.settle();
    HubcapProcess follower =
        cluster.spawn("archive", "--dir", dir.toString(), "--follow", "--every", "1s");
    follower.awaitOutput(".avro");
    cluster.hubcap("archive", "--dir", dir.toString()).failed(1, "Another hubcap archive");
    hub.execute("INSERT INTO sales VALUES (4, 4)");
    await().atMost(Duration.ofMinutes(1)).until(() -> follower.out().lines().count() == 2);
    follower.kill();
    hub.execute("INSERT INTO sales VALUES (5, 5)");
    cluster.settle();
    assertThat(
            cluster
                .hubcap("archive", "--dir", dir.toString(), "--json")
                .succeeded()
                .json()
                .get("changes")
                .asInt())
        .isOne();
    assertThat(mine("--table", "sales", "--where", "id > 2")).hasSize(3);
  }

  @Test
  @Order(3)
  void aJournalThatHasAgedOutStopsTheArchiveAndTheFilesAloneSuffice() throws Exception {
    hub.execute("INSERT INTO sales VALUES (6, 6)");
    cluster.settle();
    try (TopicTap tap = new TopicTap(cluster);
        Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
      RecordsToDelete all = RecordsToDelete.beforeOffset(tap.end("journal"));
      admin.deleteRecords(Map.of(tap.partition("journal"), all)).all().get();
    }
    cluster.hubcap("archive", "--dir", dir.toString()).failed(1, "the journal no longer has SCN");
    cluster.hubcap("mine", "--since", "1").failed(1, "The journal begins at SCN");

    cluster.run().kill();
    cluster.hubcap("mine").failed(1, "Hubcap is not running");
    Outcome alone =
        HubcapProcess.start(Map.of(), List.of("mine", "--dir", dir.toString(), "--table", "sales"))
            .outcome()
            .succeeded();
    assertThat(alone.out())
        .contains("COMMIT_TIME", "  redo: INSERT", "  undo: DELETE")
        .doesNotContain("\033");
    assertThat(alone.err()).contains("The history holds SCN 1 to", "with commits up to 2");
  }

  /** Asks the journal and the archive, which must agree. */
  private static List<JsonNode> mine(String... options) {
    List<String> command = new ArrayList<>(List.of("mine", "--json"));
    command.addAll(List.of(options));
    String live = cluster.hubcap(command.toArray(String[]::new)).succeeded().out();
    command.addAll(List.of("--dir", dir.toString()));
    assertThat(cluster.hubcap(command.toArray(String[]::new)).succeeded().out()).isEqualTo(live);
    return live.lines().map(line -> new Outcome(0, line, "").json()).toList();
  }

  private static String text(JsonNode change, String... columns) {
    return Stream.of(columns).map(column -> change.get(column).asText()).collect(joining(" "));
  }
}
