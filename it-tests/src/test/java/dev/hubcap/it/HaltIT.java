package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** DDL or TRUNCATE that a node refuses stops its apply, until it is retried or discarded. */
class HaltIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void aLargeTransactionWithRefusedDdlStopsApplyAcrossARestartAndCanBeRetried() {
    hub.execute("CREATE TABLE stopped (id int PRIMARY KEY, pad text)");
    cluster.settle();
    s1.executeLocally("INSERT INTO stopped VALUES (-1)");

    hub.execute(
        "INSERT INTO stopped SELECT g, repeat('x', 100) FROM generate_series(1, 5000) g; ALTER TABLE stopped ADD CONSTRAINT above CHECK (id > 0)",
        "INSERT INTO stopped VALUES (5001)");

    String id = halted("s1", "\"above\"");
    assertThat(cluster.status().at("/nodes/s1/apply/lastError").asText())
        .contains("\"above\"", "errors retry " + id);
    assertThat(cluster.hubcap("errors", "show", id).out())
        .contains("insert public.stopped {\"id\":\"1\"", "ALTER TABLE public.stopped");
    assertThat(s1.rows("stopped")).containsExactly("(-1,)");
    cluster.hubcap("errors", "retry", id).failed(1, "\"above\"", "has stopped here");

    cluster.run().stop();
    cluster.startRun();
    assertThat(halted("s1", "\"above\"")).isEqualTo(id);
    s1.executeLocally("DELETE FROM stopped");
    cluster.hubcap("errors", "retry", id).succeeded();

    cluster.assertEqualTo(hub, "stopped");
  }

  @Test
  void ofTwoThatClashADiscardSkipsTheDefinitionsAndAppliesOrParksTheRows() {
    hub.execute(
        "CREATE TABLE clashing (id int PRIMARY KEY); CREATE TABLE beside (id int PRIMARY KEY)");
    cluster.settle();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    hub.execute("ALTER TABLE clashing ADD n int; INSERT INTO beside VALUES (1)");
    s2.executeLocally("ALTER TABLE clashing ADD n int");
    s1.execute("ALTER TABLE clashing ADD n date; INSERT INTO clashing VALUES (1, '2020-01-02')");
    cluster.hubcap("resume", "propagation", "hub").succeeded();
    await().atMost(Duration.ofMinutes(1)).until(() -> s2.rows("beside").size() == 1);
    cluster.hubcap("resume", "propagation", "--all").succeeded();

    String atS1 = halted("s1", "column n");
    assertThat(cluster.hubcap("errors", "discard", atS1, "--dry-run").err())
        .contains("Would be skipped at s1: every ALTER TABLE.");
    assertThat(cluster.hubcap("errors", "discard", atS1).succeeded().err())
        .contains("Skipped at s1: every ALTER TABLE.", "0 parked since");
    assertThat(s1.rows("beside")).containsExactly("(1)");
    for (String node : List.of("hub", "s2")) {
      assertThat(cluster.hubcap("errors", "discard", halted(node, "column n")).succeeded().err())
          .contains("1 parked since");
    }
    JsonNode parked = cluster.hubcap("errors", "list", "--json").json();
    assertThat(parked)
        .hasSize(2)
        .allSatisfy(entry -> assertThat(entry.get("rows").asInt()).isEqualTo(1));

    hub.execute("DROP TABLE clashing");
    cluster.hubcap("wait").failed(1, "2 transactions are parked");
    cluster.hubcap("errors", "retry", "--all").succeeded();
    cluster.assertEverywhere("beside", "(1)");
  }

  /** Returns the id of the transaction at which the node stops. */
  private String halted(String node, String reason) {
    JsonNode entry =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> cluster.hubcap("errors", "list", "--json", "--node", node).json(),
                listed -> listed.size() == 1)
            .get(0);
    assertThat(entry.get("stopsApply").asBoolean()).isTrue();
    cluster
        .hubcap("wait", "--node", node, "--timeout", "5m")
        .failed(1, "The apply of " + node + " has aborted", reason);
    return entry.get("id").asText();
  }
}
