package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Load;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Outages of {@code run}, with its own broker, and of a database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CrashIT {
  private static final long SEED = Long.getLong("hubcap.seed", 1);
  private static final List<String> STAGES = List.of("capture", "propagation", "apply");

  private final EmbeddedDatabase server = Servers.start(Servers.NEWEST, Map.of());
  private final Cluster cluster =
      new Cluster()
          .withOwnBroker()
          .node("hub", Servers.shared(16))
          .node("s1", Servers.shared(14))
          .node("s2", server);
  private final Node hub = cluster.get("hub");
  private final Node s2 = cluster.get("s2");

  @BeforeAll
  void start() {
    hub.execute(
        Load.tables("load"),
        "CREATE TABLE large (round int, pad text)",
        "CREATE TABLE notes (who text)");
    cluster.start();
  }

  @AfterAll
  void close() {
    cluster.close();
    server.close();
  }

  @Test
  void killingRunLosesNothingAndRepeatsNothing() {
    Random random = new Random(SEED);
    try (Load load = Load.start("load", cluster.nodes())) {
      for (int round = 0; round < 3; round++) {
        Node origin = cluster.nodes().get(round);
        awaitApplying(cluster.nodes().get(random.nextInt(3)));
        origin.execute(
            "INSERT INTO large SELECT %d, repeat('x', 500) FROM generate_series(1, 20000)"
                .formatted(round));
        load.awaitCommits(1 + random.nextInt(30));
        cluster.run().kill();
        cluster.startRun();
      }
      load.assertArrivedOnce(cluster);
    }
    for (Node node : cluster.nodes()) {
      assertThat(node.query("SELECT count(*) FROM large GROUP BY round"))
          .as("%s, seed %d", node, SEED)
          .containsExactly("20000", "20000", "20000");
    }
  }

  @Test
  void aPauseOutlastsARestartAndCommandsSayWhenRunIsDown() {
    STAGES.forEach(stage -> cluster.hubcap("pause", stage, "s1").succeeded());
    assertThat(cluster.run().stop().succeeded().err()).doesNotContain("\tat ");

    JsonNode down = cluster.hubcap("status", "--json").failed(1, "Hubcap is not running").json();
    assertThat(down.required("healthy").booleanValue()).isFalse();
    assertThat(down.findValuesAsText("state")).hasSize(9).containsOnly("unknown");
    assertThat(down.at("/nodes/s2/tag").asText()).isEqualTo("02");
    cluster.hubcap("wait", "--timeout", "1s").failed(1, "Hubcap is not running");
    cluster.hubcap("resume", "apply", "s1").failed(1, "Hubcap is not running");

    cluster.nodes().forEach(node -> node.execute("INSERT INTO notes VALUES ('" + node + "')"));
    cluster.startRun();
    cluster.hubcap("wait", "--except", "s1").succeeded();
    STAGES.forEach(stage -> cluster.awaitState(stage, "s1", "paused"));
    assertThat(s2.rows("notes")).containsExactly("(hub)", "(s2)");
    assertThat(cluster.get("s1").rows("notes")).containsExactly("(s1)");

    STAGES.forEach(stage -> cluster.hubcap("resume", stage, "s1").succeeded());
    cluster.assertEverywhere("notes", "(hub)", "(s1)", "(s2)");
  }

  @Test
  void aDatabaseThatCrashesCatchesUpWhileTheOthersGoOn() {
    try (Load load = Load.start("load", cluster.nodes())) {
      awaitApplying(s2);
      server.crash();
      try {
        for (String stage : List.of("capture", "apply")) {
          assertThat(cluster.awaitState(stage, "s2", "retrying").path("lastError").asText())
              .contains("Cannot connect to node s2");
        }
        cluster.hubcap("status").failed(1, "Not healthy");
        awaitApplying(hub);
      } finally {
        server.startAgain();
      }
      load.awaitCommits(5);
      load.assertArrivedOnce(cluster);
    }
  }

  @Test
  void captureDoesNotHoldUpAFastShutdown() {
    try (Load load = Load.start("load", List.of(hub, s2))) {
      awaitApplying(hub);
      assertThat(server.stopsWithin(Duration.ofMinutes(1))).isTrue();
      server.startAgain();
      load.awaitCommits(5);
      load.assertArrivedOnce(cluster);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT 1", "CREATE TABLE elsewhere AS SELECT generate_series(1, 100000)"})
  void anIdleNodeRecyclesItsWal(String inAnotherDatabase) throws SQLException {
    try (Connection other = server.connect("postgres");
        Statement statement = other.createStatement()) {
      statement.execute(inAnotherDatabase);
    }
    String segment = s2.query("SELECT pg_walfile_name(pg_switch_wal() - 1)").get(0);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(500))
        .until(
            () -> {
              s2.execute("CHECKPOINT");
              return !s2.query("SELECT name FROM pg_ls_waldir()").contains(segment);
            });
  }

  /** So that the fault which follows meets a pipeline at work. */
  private static void awaitApplying(Node node) {
    String applied = "SELECT applied_rows FROM hubcap.progress";
    long before = node.number(applied);
    await().atMost(Duration.ofMinutes(2)).until(() -> node.number(applied) > before);
  }
}
