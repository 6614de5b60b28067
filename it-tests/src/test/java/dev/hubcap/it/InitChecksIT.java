package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Servers;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code init} finds before it changes anything. */
class InitChecksIT {
  private static final String TRACES =
      """
      SELECT nspname::text FROM pg_namespace WHERE nspname = 'hubcap'
      UNION ALL SELECT pubname FROM pg_publication
      UNION ALL SELECT evtname FROM pg_event_trigger
      UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT relname FROM pg_class WHERE relreplident = 'f'
      """;

  @Test
  void listsEveryProblemAtOnceAndItsStatementsMendThem() {
    try (EmbeddedDatabase unfit =
            Servers.start(
                15,
                Map.of(
                    "wal_level", "replica", "max_replication_slots", "0", "max_wal_senders", "0"));
        EmbeddedDatabase offline = Servers.start(17, Map.of());
        Cluster cluster = new Cluster().node("hub", unfit).node("s1", Servers.shared(17))) {
      Node hub = cluster.get("hub");
      Node s1 = cluster.get("s1");
      String user = cluster.name() + "_weak";
      hub.execute(
          "CREATE TABLE t (id int)", "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
      s1.execute("CREATE TABLE t (id int)", "CREATE ROLE " + user + " LOGIN PASSWORD 'pw'");
      cluster
          .login("s1", user, "pw")
          .node("latin", unfit, "latin")
          .node("far", offline)
          .node("twin", unfit, hub.database());
      cluster.url("twin", hub.url().replace("127.0.0.1", "127.1"));
      offline.stop();

      cluster
          .hubcap("init")
          .failed(
              1,
              "hub: wal_level is replica",
              "ALTER SYSTEM SET wal_level = logical;",
              "hub: no replication slot is free",
              "hub: no WAL sender is free",
              "s1: user " + user + " may not replicate",
              "s1: table public.t belongs to the superuser",
              "latin: the database's encoding is LATIN1",
              "far: Cannot connect",
              "twin: it is the same database as node hub",
              "Nothing was changed.");
      assertUntouched(cluster, hub, s1);

      for (JsonNode problem : problems(cluster)) {
        if (problem.path("mend").asText().matches("(?s)[A-Z]{2,} .*")) {
          cluster.get(problem.path("node").asText()).execute(problem.path("mend").asText());
        }
      }
      unfit.stop();
      unfit.startAgain();
      offline.startAgain();
      cluster.node("latin", unfit, "latin_utf8").remove("twin");
      assertThat(problems(cluster))
          .singleElement()
          .satisfies(left -> assertThat(left.path("mend").asText()).contains("--print-grants"));

      s1.execute(cluster.hubcap("init", "--print-grants", "--node", "s1").succeeded().out());
      assertThat(problems(cluster)).isEmpty();
    }
  }

  @Test
  void aDryRunSaysWhatItWouldDoAndDoesNothing() {
    try (Cluster cluster = twoNodes()) {
      cluster.get("hub").execute("CREATE TABLE t AS SELECT 1 AS id");

      assertThat(cluster.hubcap("init", "--dry-run").succeeded().out())
          .contains(
              "hub: would create the schema",
              "s1: would copy from the hub the definition and rows of public.t");
      assertUntouched(cluster, cluster.get("hub"), cluster.get("s1"));
      assertThat(cluster.get("s1").query("SELECT to_regclass('t')")).containsExactly("null");
    }
  }

  @Test
  void aSpokesTableWithOtherRowsOrColumnsIsNeverOverwritten() {
    try (Cluster cluster = twoNodes()) {
      Node s1 = cluster.get("s1");
      cluster
          .get("hub")
          .execute("CREATE TABLE bag AS VALUES (1), (1), (2)", "CREATE TABLE wide (a int, b int)");
      s1.execute("CREATE TABLE bag AS VALUES (1), (2), (2)", "CREATE TABLE wide (a int)");

      cluster
          .hubcap("init")
          .failed(
              1,
              "s1: table public.bag already has other rows",
              "hubcap instantiate s1 --existing",
              "s1: table public.wide exists with other columns");
      assertThat(s1.rows("bag")).containsExactly("(1)", "(2)", "(2)");
      assertUntouched(cluster, cluster.get("hub"), s1);

      s1.execute("DELETE FROM bag");
      problems(cluster)
          .forEach(problem -> s1.execute(problem.path("mend").asText().replaceFirst("^.*?: ", "")));
      assertThat(problems(cluster)).isEmpty();
    }
  }

  private static Cluster twoNodes() {
    return new Cluster().node("hub", Servers.shared(17)).node("s1", Servers.shared(15));
  }

  private static JsonNode problems(Cluster cluster) {
    Outcome outcome = cluster.hubcap("init", "--dry-run", "--json");
    JsonNode problems = outcome.json().required("problems");
    assertThat(outcome.status()).isEqualTo(problems.isEmpty() ? 0 : 1);
    return problems;
  }

  private static void assertUntouched(Cluster cluster, Node... nodes) {
    for (Node node : nodes) {
      assertThat(node.query(TRACES)).as(node.name()).isEmpty();
    }
    assertThat(cluster.dataDir()).doesNotExist();
  }
}
