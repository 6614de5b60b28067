package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a node refuses is parked whole, and what may pass is tried again. */
class ErrorQueueIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void aRefusedTransactionIsParkedWholeAndARetryEndsEqualThoughItsRowsMovedOn() {
    hub.execute(
        "CREATE TABLE refused (id int PRIMARY KEY, n int); CREATE TABLE refused_log (note text)");
    cluster.settle();
    s1.executeLocally("ALTER TABLE refused ADD CONSTRAINT small CHECK (n < 100)");

    hub.execute(
        "INSERT INTO refused VALUES (1, 1), (2, 200), (3, 3); INSERT INTO refused_log VALUES ('once')",
        "INSERT INTO refused VALUES (4, 4)");

    JsonNode parked = onlyParked();
    assertThat(parked.get("node").asText()).isEqualTo("s1");
    assertThat(parked.get("message").asText()).contains("violates check constraint \"small\"");
    assertThat(s1.rows("refused")).containsExactly("(4,4)");
    assertThat(s1.rows("refused_log")).isEmpty();
    assertThat(cluster.status().get("healthy").asBoolean()).isFalse();
    assertThat(cluster.status().at("/nodes/s1/apply/errors").asInt()).isEqualTo(1);
    String id = parked.get("id").asText();
    assertThat(cluster.hubcap("errors", "show", id).succeeded().out())
        .contains("insert public.refused {\"id\":\"2\",\"n\":\"200\"}");
    assertThat(cluster.hubcap("errors", "show", id, "--json").json().get("changes")).hasSize(4);

    s2.execute("DELETE FROM refused WHERE id = 1", "UPDATE refused SET n = 300 WHERE id = 2");
    assertThat(cluster.hubcap("wait").status()).isEqualTo(1);
    assertThat(cluster.hubcap("errors", "retry", "--all").status())
        .as("the cause is not mended")
        .isEqualTo(1);
    s1.executeLocally("ALTER TABLE refused DROP CONSTRAINT small");
    cluster.hubcap("errors", "retry", "--all").succeeded();

    cluster.assertEverywhere("refused", "(2,300)", "(3,3)", "(4,4)");
    cluster.assertEverywhere("refused_log", "(once)");
  }

  @Test
  void twoNodesTakingOneUniqueValueAreParkedWithBothRowsNamed() {
    hub.execute(
        "CREATE TABLE login (id int PRIMARY KEY, email text); CREATE UNIQUE INDEX ON login (lower(email))");
    cluster.settle();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    s1.execute("INSERT INTO login VALUES (11, 'Ann@example.org')");
    s2.execute("INSERT INTO login VALUES (22, 'ann@example.org')");
    cluster.hubcap("resume", "propagation", "--all").succeeded();

    JsonNode parked = parked();
    assertThat(parked)
        .hasSize(3)
        .allSatisfy(
            entry ->
                assertThat(entry.get("details").toString())
                    .contains("(id)=(11)", "(id)=(22)", "ann@example.org"));

    s2.execute("UPDATE login SET email = 'ann2@example.org' WHERE id = 22");
    assertThat(cluster.hubcap("wait").status()).isEqualTo(1);
    cluster.hubcap("errors", "retry", "--all").succeeded();
    cluster.assertEverywhere("login", "(11,Ann@example.org)", "(22,ann2@example.org)");
  }

  @Test
  void aLargeTransactionForAMissingTableIsParkedAndGoesInOnceTheTableIsThere() {
    String create = "CREATE TABLE late (id int PRIMARY KEY, pad text)";
    hub.executeLocally(create);
    s1.executeLocally(create);

    s1.execute("INSERT INTO late SELECT g, repeat('x', 100) FROM generate_series(1, 10000) g");

    JsonNode parked = onlyParked();
    assertThat(parked.get("rows").asInt()).isEqualTo(10_000);
    assertThat(parked.get("message").asText()).contains("s2 has no replicated table public.late");
    assertThat(cluster.hubcap("errors", "retry", parked.get("id").asText()).status()).isEqualTo(1);
    s2.executeLocally(create);
    cluster.hubcap("errors", "retry", parked.get("id").asText()).succeeded();
    cluster.assertEqualTo(s1, "late");
  }

  @Test
  void aSwapOfUniqueValuesThatWasParkedCanBeRetried() {
    hub.execute(
        "CREATE TABLE seat (id int PRIMARY KEY, place int UNIQUE, note text); INSERT INTO seat VALUES (1, 1), (2, 2)");
    cluster.settle();
    s1.executeLocally("ALTER TABLE seat ADD CONSTRAINT blank CHECK (note IS NULL)");
    hub.execute(
        "UPDATE seat SET place = 0, note = 'moved' WHERE id = 1; UPDATE seat SET place = 1 WHERE id = 2; UPDATE seat SET place = 2 WHERE id = 1");
    String id = onlyParked().get("id").asText();

    s1.executeLocally("ALTER TABLE seat DROP CONSTRAINT blank");
    cluster.hubcap("errors", "retry", id).succeeded();

    cluster.assertEverywhere("seat", "(1,2,moved)", "(2,1,)");
  }

  @Test
  void aValueThatANodeWouldAlterIsParkedAndADiscardIsLoggedAsDrift() {
    hub.execute("CREATE TABLE narrow (id int PRIMARY KEY, n numeric(8,2))");
    cluster.settle();
    s2.executeLocally("ALTER TABLE narrow ALTER n TYPE numeric(8,1)");
    hub.execute("INSERT INTO narrow VALUES (1, 1.25)");
    JsonNode parked = onlyParked();
    assertThat(parked.get("message").asText()).contains("Column n", "would alter a value");

    cluster.hubcap("errors", "discard", parked.get("id").asText(), "--dry-run").succeeded();
    assertThat(parked()).hasSize(1);
    cluster.hubcap("errors", "discard", parked.get("id").asText()).succeeded();

    cluster.settle();
    assertThat(s2.rows("narrow")).isEmpty();
    assertThat(cluster.hubcap("conflicts", "--table", "public.narrow", "--json").json().toString())
        .contains("discarded", "1.25");
    hub.execute("DROP TABLE narrow");
    cluster.settle();
  }

  @Test
  void aHeldLockAndALostConnectionAreRetriedAndNeverParked() throws SQLException {
    hub.execute("CREATE TABLE held (id int PRIMARY KEY, n int); INSERT INTO held VALUES (1, 0)");
    cluster.settle();
    String applySessions =
        "SELECT pid FROM pg_stat_activity WHERE application_name = 'hubcap apply' AND datname = current_database()";
    try (Connection holder = s1.connect();
        Statement statement = holder.createStatement()) {
      holder.setAutoCommit(false);
      statement.execute("SELECT FROM held FOR UPDATE");
      hub.execute("UPDATE held SET n = 1");
      Set<String> attempts = new HashSet<>();
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(20))
          .until(
              () -> {
                attempts.addAll(s1.query(applySessions + " AND wait_event_type = 'Lock'"));
                return attempts.size() >= 3;
              });
      s1.query("SELECT pg_terminate_backend(pid) FROM (" + applySessions + ") apply");
    }

    cluster.assertEverywhere("held", "(1,1)");
  }

  @Test
  void onErrorStopHaltsTheNodeUntilItIsMendedAndResumed() {
    hub.execute("CREATE TABLE halted (id int PRIMARY KEY)");
    cluster.settle();
    s1.executeLocally("ALTER TABLE halted ADD CONSTRAINT odd CHECK (id % 2 = 1)");
    cluster.settings("on-error: stop\n").hubcap("init").succeeded();
    try {
      hub.execute(
          "INSERT INTO halted VALUES (1)",
          "INSERT INTO halted VALUES (2)",
          "INSERT INTO halted VALUES (3)");

      Outcome waited = cluster.hubcap("wait");
      assertThat(waited.status()).isEqualTo(1);
      assertThat(waited.err()).contains("The apply of s1 has aborted", "\"odd\"");
      assertThat(s1.rows("halted")).containsExactly("(1)");
      assertThat(cluster.hubcap("errors", "list", "--json").json()).isEmpty();
    } finally {
      s1.executeLocally("ALTER TABLE halted DROP CONSTRAINT odd");
      cluster.hubcap("resume", "apply", "s1").succeeded();
      cluster.settings("").hubcap("init").succeeded();
    }
    cluster.assertEverywhere("halted", "(1)", "(2)", "(3)");
  }

  @Test
  void parkedRowsWithNoKeyDoNotComeBackOnceDeletedOrTruncated() {
    hub.execute("CREATE TABLE deleted_bag (n int); CREATE TABLE emptied_bag (n int)");
    cluster.settle();
    s1.executeLocally("ALTER TABLE deleted_bag ADD CONSTRAINT positive CHECK (n > 0)");
    hub.execute("INSERT INTO deleted_bag VALUES (0), (1); INSERT INTO emptied_bag VALUES (1)");
    onlyParked(); // In one batch, the insert and the delete would cancel.
    hub.execute("DELETE FROM deleted_bag WHERE n = 0", "TRUNCATE emptied_bag");
    assertThat(parked()).hasSize(2);

    s1.executeLocally("ALTER TABLE deleted_bag DROP CONSTRAINT positive");
    cluster.hubcap("errors", "retry", "--all").succeeded();

    cluster.assertEverywhere("deleted_bag", "(1)");
    cluster.assertEverywhere("emptied_bag");
  }

  @Test
  void aParkedRowGetsTheOriginsValueOfAColumnThatWasAddedMeanwhile() {
    hub.execute("CREATE TABLE grown (id int PRIMARY KEY)");
    cluster.settle();
    s1.executeLocally("ALTER TABLE grown ADD CONSTRAINT positive CHECK (id > 0)");
    hub.execute(
        "INSERT INTO grown VALUES (0)",
        "ALTER TABLE grown ADD at timestamptz DEFAULT now(), ADD n int NOT NULL DEFAULT 5",
        "ALTER TABLE grown ALTER n DROP DEFAULT");
    String id = onlyParked().get("id").asText();

    s1.executeLocally("ALTER TABLE grown DROP CONSTRAINT positive");
    cluster.hubcap("errors", "retry", id).succeeded();

    cluster.assertEverywhere("grown", hub.rows("grown").get(0));
  }

  @Test
  void aWrongIdSaysWhatAnIdIs() {
    Outcome malformed = cluster.hubcap("errors", "show", "42");
    assertThat(malformed.status()).isEqualTo(2);
    assertThat(malformed.err()).contains("such as s1:42");
    assertThat(cluster.hubcap("errors", "retry", "s1:999999999").err())
        .contains("Nothing is parked as s1:999999999");
  }

  private JsonNode parked() {
    Outcome waited = cluster.hubcap("wait");
    assertThat(waited.err()).contains("parked");
    assertThat(waited.status()).isEqualTo(1);
    return cluster.hubcap("errors", "list", "--json").succeeded().json();
  }

  private JsonNode onlyParked() {
    JsonNode parked = parked();
    assertThat(parked).hasSize(1);
    return parked.get(0);
  }
}
