package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.schemas.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each change reaches every other node once, under its origin's tag, and never goes back. */
class FanOutIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void aChangeGoesToEveryNodeButItsOriginUnderThatOriginsTag() {
    hub.execute("CREATE TABLE fan (who text)");
    cluster.settle();
    Map<String, Long> offsets = new HashMap<>();
    cluster
        .nodes()
        .forEach(
            node ->
                offsets.put(node.name(), node.number("SELECT resume_offset FROM hubcap.progress")));

    cluster.nodes().forEach(node -> node.execute("INSERT INTO fan VALUES ('" + node + "')"));

    // With no key, a repeat or an echo would show as another row.
    cluster.assertEverywhere("fan", "(hub)", "(s1)", "(s2)");
    cluster.assertEverywhere("fan", "(hub)", "(s1)", "(s2)");
    assertThat(received("hub", offsets)).containsExactlyInAnyOrder("s1 01", "s2 02");
    assertThat(received("s1", offsets)).containsExactlyInAnyOrder("hub NULL", "s2 02");
    assertThat(received("s2", offsets)).containsExactlyInAnyOrder("hub NULL", "s1 01");
  }

  @Test
  void aTaggedTransactionStaysLocalEvenWhenTaggedAtItsEnd() {
    hub.execute("CREATE TABLE kept (id int, pad text)");
    cluster.settle();

    s1.executeLocally("INSERT INTO kept VALUES (0, 'small')");
    s1.execute(
        "BEGIN",
        "INSERT INTO kept SELECT g, repeat('x', 100) FROM generate_series(1, 20000) g",
        "SELECT hubcap.tag_transaction('\\x80')",
        "COMMIT");
    s1.execute(
        "BEGIN",
        "SAVEPOINT s",
        "SELECT hubcap.tag_transaction('\\x80')",
        "ROLLBACK TO s",
        "INSERT INTO kept VALUES (-1, 'shared')",
        "COMMIT");
    cluster.settle();

    assertThat(s1.number("SELECT count(*) FROM kept")).isEqualTo(20_002);
    assertThat(hub.rows("kept")).containsExactly("(-1,shared)");
    assertThat(s2.rows("kept")).containsExactly("(-1,shared)");
    hub.execute("DROP TABLE kept");
    cluster.settle();
  }

  private List<String> received(String node, Map<String, Long> offsets) {
    try (TopicReader topics = new TopicReader(cluster.deployment())) {
      return topics.routed(new Topics(cluster.name()).apply(node), offsets.get(node), 100).stream()
          .map(TopicReader.Read::value)
          .map(
              record ->
                  record.origin() + " " + (record.tag() == null ? "NULL" : record.tag().hex()))
          .toList();
    }
  }
}
