package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A node that is away costs the router disk, not heap, and catches up. */
class AbsentNodeIT {
  private static final int ROWS = 1_000_000;

  @Test
  void aNodeThatIsAwayForAMillionChangesCatchesUpAndItsOwnWritesMerge() throws Exception {
    try (Cluster cluster =
        new Cluster()
            .node("hub", Servers.shared(18))
            .node("away", Servers.shared(16))
            // A million entries of the window would take several times this.
            .environment(Map.of("HUBCAP_JAVA_OPTS", "-Xmx256m"))) {
      Node hub = cluster.get("hub");
      Node away = cluster.get("away");
      hub.execute(
          "CREATE TABLE item (id int PRIMARY KEY, a text, b text); INSERT INTO item VALUES (0, 'a', 'b')");
      cluster.start();
      cluster.hubcap("pause", "capture", "away").succeeded();
      cluster.hubcap("pause", "apply", "away").succeeded();

      hub.execute("UPDATE item SET a = 'hub'");
      // One transaction, whose rows no stage could hold in that heap.
      hub.execute(
          "INSERT INTO item SELECT g, md5(g::text), md5(g::text) FROM generate_series(1, %d) g"
              .formatted(ROWS));
      away.execute(
          "UPDATE item SET b = 'away'",
          "INSERT INTO item VALUES (-1, 'own', 'own'), (7, 'later', 'later')");
      cluster.hubcap("wait", "--node", "hub", "--timeout", "5m").succeeded();
      assertThat(cluster.windowRows()).isEqualTo(ROWS + 1);

      cluster.hubcap("resume", "capture", "away").succeeded();
      cluster.hubcap("resume", "apply", "away").succeeded();

      cluster.assertEqualTo(hub, "item");
      assertThat(hub.number("SELECT count(*) FROM item")).isEqualTo(ROWS + 2);
      assertThat(hub.query("SELECT * FROM item WHERE id IN (-1, 0, 7) ORDER BY id"))
          .containsExactly("-1|own|own", "0|hub|away", "7|later|later");
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(500))
          .until(() -> cluster.windowRows() == 0);
    }
  }
}
