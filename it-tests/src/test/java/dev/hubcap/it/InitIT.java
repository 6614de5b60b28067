package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Load;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** One deployment's life through {@code init}, on PostgreSQL 17 and 15. The steps are in order. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InitIT {
  private static final String NARROW =
      "replicate: { include: [\"public.*\"], exclude: [\"public.late_*\"] }";
  private static final String SETUP =
      """
      SELECT n::text FROM hubcap.node n
      UNION ALL SELECT s::text FROM hubcap.spoke s
      UNION ALL SELECT v::text FROM hubcap.table_version v
      UNION ALL SELECT concat(oid, ' ', prrelid) FROM pg_publication_rel
      UNION ALL SELECT concat(slot_name, ' ', active_pid) FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT concat(relname, ' ', relfilenode) FROM pg_class WHERE relnamespace = 'public'::regnamespace
      ORDER BY 1
      """;

  private final Cluster cluster =
      new Cluster()
          .withOwnBroker()
          .settings(NARROW)
          .node("hub", Servers.shared(17))
          .node("s1", Servers.shared(15));
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");

  @BeforeAll
  void createTables() {
    String same = "CREATE TABLE same AS VALUES (1), (1), (2)";
    String blank = "CREATE TABLE blank (id int PRIMARY KEY)";
    hub.execute(
        same,
        blank,
        "INSERT INTO blank VALUES (7)",
        "CREATE TABLE bulk AS SELECT g % 1000 AS n FROM generate_series(1, 50000) g",
        "CREATE SCHEMA other; CREATE TABLE other.t AS VALUES (1)",
        Load.tables("load"),
        Load.tables("late"));
    s1.execute(same, blank);
  }

  @AfterAll
  void close() {
    cluster.close();
  }

  @Test
  @Order(1)
  void finishesAfterBeingKilledAtSeveralPoints() throws SQLException {
    try (Load load = Load.start("load", List.of(hub))) {
      // A slot cannot be made while a transaction that has written is open.
      try (Connection open = holding("SELECT pg_current_xact_id()")) {
        HubcapProcess init = cluster.spawn("init");
        init.awaitOutput("s1: creating the slot");
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () ->
                    !s1.query(
                            "SELECT FROM pg_replication_slots WHERE database = current_database()")
                        .isEmpty());
        init.kill();
      }
      cluster.startRun();
      assertThat(cluster.status().at("/nodes/s1/capture/lastError").asText())
          .contains("Run hubcap init");
      HubcapProcess init = cluster.spawn("init");
      init.awaitOutput("s1: copied");
      init.kill();

      cluster.hubcap("init").succeeded();
      load.assertArrivedOnce(cluster);
    }
    cluster.assertEqualTo(hub, "bulk");
  }

  @Test
  @Order(2)
  void takesOverASpokesEmptyAndEqualTables() {
    s1.execute("INSERT INTO same VALUES (3)", "INSERT INTO blank VALUES (8)");

    cluster.assertEverywhere("same", "(1)", "(1)", "(2)", "(3)");
    cluster.assertEverywhere("blank", "(7)", "(8)");
  }

  @Test
  @Order(3)
  void repeatedOnAReorderedFileItChangesNothing() {
    List<List<String>> before = cluster.nodes().stream().map(node -> node.query(SETUP)).toList();
    List<Node> nodes = cluster.nodes();
    cluster.moveToEnd("hub");

    assertThat(cluster.hubcap("init").succeeded().out().lines())
        .containsExactlyInAnyOrder("hub: nothing to do", "s1: nothing to do");
    assertThat(nodes.stream().map(node -> node.query(SETUP))).containsExactlyElementsOf(before);
    JsonNode status = cluster.status();
    assertThat(status.at("/nodes/s1/tag").asText()).isEqualTo("01");
  }

  @Test
  @Order(4)
  void wideningTheSelectionCopiesTablesThatAreBeingWritten() {
    assertThat(s1.query("SELECT to_regclass('late_bag'), to_regclass('other.t')"))
        .containsExactly("null|null");
    try (Load load = Load.start("late", List.of(hub))) {
      cluster.settings("").hubcap("init").succeeded();
      load.awaitCommits(5);
      load.assertArrivedOnce(cluster);
    }
    s1.execute("INSERT INTO other.t VALUES (2)");
    cluster.assertEverywhere("other.t", "(1)", "(2)");
  }

  @Test
  @Order(5)
  void narrowingItLeavesEachNodeItsRowsWhichKeepThenTrusts() {
    assertThat(cluster.settings(NARROW).hubcap("init").succeeded().out())
        .contains("s1: stop replicating", "other.t");
    hub.execute("INSERT INTO other.t VALUES (3)");
    s1.execute("INSERT INTO other.t VALUES (4)");
    cluster.settle();

    assertThat(hub.rows("other.t")).containsExactly("(1)", "(2)", "(3)");
    assertThat(s1.rows("other.t")).containsExactly("(1)", "(2)", "(4)");
    cluster.settings("").hubcap("init").failed(1, "s1: table other.t already has other rows");

    cluster.hubcap("instantiate", "s1", "--existing", "keep").succeeded();
    hub.execute("DELETE FROM other.t WHERE column1 = 1");
    cluster.settle();
    assertThat(s1.rows("other.t")).containsExactly("(2)", "(4)");
    assertThat(hub.rows("other.t")).containsExactly("(2)", "(3)");
  }

  private Connection holding(String sql) throws SQLException {
    Connection connection = s1.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }
}
