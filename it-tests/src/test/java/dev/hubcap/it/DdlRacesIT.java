package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.SchemaContents;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** DDL that crosses another node's DDL or rows converges, or is refused with the way out. */
class DdlRacesIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void theSameMigrationAndChangesThatDoNotClashConverge() {
    hub.execute(
        "CREATE SCHEMA crossed; SET search_path = crossed",
        "CREATE TABLE t (id int PRIMARY KEY, a int, b int) PARTITION BY LIST (id)",
        "CREATE TABLE u (id int PRIMARY KEY, a int, b int); INSERT INTO u VALUES (1, 2, 3)");
    String migration =
        """
        SET search_path = crossed; CREATE TABLE twin (id int PRIMARY KEY, x int); ALTER TABLE twin RENAME x TO y;
        ALTER TABLE twin RENAME y TO z; CREATE INDEX ON twin (z); ALTER TABLE twin RENAME TO both_made""";
    atOnce(
        () -> {
          hub.execute(
              migration,
              "ALTER TABLE t RENAME a TO c",
              "ALTER TABLE u RENAME TO v; ALTER TABLE v RENAME a TO c; ALTER TABLE v DROP b");
          s1.execute(
              migration,
              "CREATE TABLE part PARTITION OF t DEFAULT; INSERT INTO t VALUES (1, 2, 3)",
              "ALTER TABLE u ADD d int DEFAULT 4 CHECK (d > a); CREATE INDEX by_a ON u (a); CREATE INDEX by_b ON u (b)");
        });

    cluster.assertEverywhere("crossed.v", "(1,2,4)");
    assertThat(hub.rows("crossed.t")).containsExactly("(1,2,3)");
    for (Node spoke : new Node[] {s1, s2}) {
      assertThat(SchemaContents.of(spoke, "crossed"))
          .containsExactlyInAnyOrderElementsOf(SchemaContents.of(hub, "crossed"));
    }
  }

  @Test
  void twoNamesForOneTableAreRefusedUntilOneGivesWay() {
    hub.execute("CREATE TABLE disputed (id int PRIMARY KEY)");
    cluster.settle();
    s2.executeLocally("ALTER TABLE disputed RENAME TO mine");
    hub.execute("ALTER TABLE disputed RENAME TO yours; INSERT INTO yours VALUES (1)");

    JsonNode halt = firstError("s2");
    assertThat(halt.toString())
        .contains("renamed from public.disputed to public.mine", "rename it to public.yours");
    s2.executeLocally("ALTER TABLE mine RENAME TO yours");
    cluster.hubcap("errors", "retry", halt.get("id").asText()).succeeded();

    cluster.assertEverywhere("yours", "(1)");
  }

  @Test
  void aRowWrittenBeforeUsingIsRefusedAndNeverTakenForAConvertedOne() {
    hub.execute("CREATE TABLE euros (id int PRIMARY KEY, v int); INSERT INTO euros VALUES (1, 2)");
    cluster.settle();
    cluster.hubcap("pause", "capture", "s1").succeeded();
    try {
      s1.execute("DELETE FROM euros; INSERT INTO euros VALUES (2, 3)");
      s2.executeLocally("INSERT INTO euros VALUES (9, 9)");
      hub.execute("ALTER TABLE euros ALTER v TYPE int USING v * 100");

      JsonNode halt = firstError("s2");
      assertThat(halt.toString()).contains("has 1 more rows than the origin sent");
      s2.executeLocally("DELETE FROM euros WHERE id = 9");
      cluster.hubcap("errors", "retry", halt.get("id").asText()).succeeded();
    } finally {
      cluster.hubcap("resume", "capture", "s1").succeeded();
    }

    assertThat(firstError("hub").toString())
        .contains("before DDL converted the values of its column v");
    cluster.hubcap("wait").failed(1, "parked");
    for (JsonNode parked : cluster.hubcap("errors", "list", "--json").json()) {
      cluster.hubcap("errors", "discard", parked.get("id").asText()).succeeded();
    }
    cluster.assertEverywhere("euros", "(1,200)");
  }

  @Test
  void aPlainCastSendsNoRowsAndTakesThoseOfTheOldType() {
    hub.execute(
        "CREATE TABLE widened (id int PRIMARY KEY, n int); INSERT INTO widened VALUES (1, 1)");
    atOnce(
        () -> {
          s1.execute("INSERT INTO widened VALUES (2, 2)");
          hub.execute(
              "ALTER TABLE widened ALTER id TYPE bigint",
              "ALTER TABLE widened ALTER COLUMN \"n\" TYPE text USING \"n\"::text");
        });

    cluster.assertEverywhere("widened", "(1,1)", "(2,2)");
  }

  @Test
  void twoIndexesThatAreBuiltAtOnceCanBothBeDropped() throws SQLException {
    hub.execute("CREATE TABLE restored (a int, b int)");
    CompletableFuture<Void> second;
    try (Connection first = hub.connect();
        Statement statement = first.createStatement()) {
      statement.execute("BEGIN; CREATE INDEX restored_a ON restored (a)");
      second =
          CompletableFuture.runAsync(() -> hub.execute("CREATE INDEX restored_b ON restored (b)"));
      await()
          .until(
              () ->
                  hub.number(
                          "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'CREATE INDEX restored_b%' AND wait_event_type = 'Lock'")
                      == 1);
      statement.execute("COMMIT");
    }
    second.join();
    hub.execute("DROP INDEX restored_a");
    cluster.settle();

    assertThat(s1.query("SELECT indexname FROM pg_indexes WHERE tablename = 'restored'"))
        .containsExactly("restored_b");
  }

  /** No node hears of another's work until all have done theirs. */
  private void atOnce(Runnable work) {
    cluster.settle();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    try {
      work.run();
    } finally {
      cluster.hubcap("resume", "propagation", "--all").succeeded();
    }
  }

  private JsonNode firstError(String node) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> cluster.hubcap("errors", "list", "--json", "--node", node).json(),
            listed -> !listed.isEmpty())
        .get(0);
  }
}
