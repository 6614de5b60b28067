package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes that must not depend on the heap, which is 1 GB here. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LargeIT {
  private static final int MEGABYTES = 50;

  private final Cluster cluster =
      new Cluster()
          .withOwnBroker()
          .environment(Map.of("HUBCAP_JAVA_OPTS", "-Xmx1g"))
          .node("hub", Servers.shared(18))
          .node("s1", Servers.shared(16));
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");

  @BeforeAll
  void start() {
    cluster.start();
  }

  @AfterAll
  void close() {
    cluster.close();
  }

  /**
   * It takes minutes. AbsentNodeIT shows the same with a million rows and a quarter of the heap.
   */
  @Test
  @EnabledIfSystemProperty(named = "slow", matches = "true")
  void aTransactionOfFiveMillionRows() {
    hub.execute("CREATE TABLE many (id int PRIMARY KEY, name text)");
    cluster.settle();
    s1.execute("INSERT INTO many SELECT g, 'row ' || g FROM generate_series(1, 5000000) g");

    cluster.hubcap("wait", "--timeout", "15m").succeeded();
    assertThat(hub.digest("many")).startsWith("5000000|").isEqualTo(s1.digest("many"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "bytea"})
  void aRowOfFiftyMegabytes(String type) {
    String table = "huge_" + type;
    // Hashes do not compress, neither in the database nor in Kafka.
    String value =
        type.equals("text")
            ? "SELECT string_agg(encode(sha512(int4send(g)), 'hex'), '') FROM generate_series(1, %d) g"
                .formatted(MEGABYTES * 8192)
            : "SELECT string_agg(sha512(int4send(g)), '') FROM generate_series(1, %d) g"
                .formatted(MEGABYTES * 16384);
    hub.execute("CREATE TABLE %s (id int PRIMARY KEY, n int, value %s)".formatted(table, type));
    cluster.settle();

    for (String change :
        List.of(
            "INSERT INTO @ VALUES (1, 0, (" + value + "))",
            "UPDATE @ SET n = 1",
            "UPDATE @ SET value = value || 'x'",
            "DELETE FROM @")) {
      s1.execute(change.replace("@", table));
      cluster.settle();
      String summary = "SELECT n, length(value) >> 20, md5(value) FROM " + table;
      assertThat(hub.query(summary))
          .as(change)
          .isEqualTo(s1.query(summary))
          .allMatch(row -> row.contains("|" + MEGABYTES + "|"));
    }
  }
}
