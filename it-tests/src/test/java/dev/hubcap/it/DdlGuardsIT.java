package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.Warnings;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL neither changes one node unnoticed nor lends anyone the installer's rights. */
class DdlGuardsIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @ParameterizedTest
  @ValueSource(strings = {"hub", "s1", "s2"})
  void anOwnersFunctionRunsWithTheOwnersRights(String node) {
    List<String> warnings =
        Warnings.of(
            cluster.get(node),
            "BEGIN; CREATE ROLE tenant; CREATE SCHEMA rented AUTHORIZATION tenant; SET ROLE tenant",
            "CREATE FUNCTION rented.who() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING 'run by %', current_user; PERFORM set_config('search_path', 'rented, pg_catalog', false); RETURN 0; END $$",
            // The path that who() leaves behind would put this in the place of the built-in.
            "CREATE FUNCTION rented.jsonb_array_length(jsonb) RETURNS int LANGUAGE sql AS 'SELECT rented.who() + 1'",
            "CREATE TABLE rented.t AS SELECT generate_series(1, 2) AS id",
            "CREATE INDEX ON rented.t ((id + rented.who()))",
            "ALTER TABLE rented.t ADD x int",
            "ALTER TABLE rented.t ADD y float8 DEFAULT random()",
            "ROLLBACK");

    assertThat(warnings)
        .filteredOn(text -> text.startsWith("run by"))
        .containsOnly("run by tenant");
  }

  @Test
  void aColumnCanBeAddedWhereAnIndexNeedsTheCallersPath() {
    assertThat(
            Warnings.of(
                s1,
                "BEGIN; CREATE SCHEMA pathed; SET search_path = pathed",
                "CREATE FUNCTION inside(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1'",
                "CREATE FUNCTION outside(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT inside($1)'",
                "CREATE TABLE t AS SELECT 1 AS id; CREATE INDEX ON t (outside(id))",
                "ALTER TABLE t ADD x int DEFAULT 7",
                "DO $$ BEGIN RAISE WARNING 'x is %', (SELECT x FROM t); END $$",
                "ROLLBACK"))
        .contains("x is 7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hub", "s1"})
  void addedValuesArriveWhateverThePathAndThePolicies(String name) {
    Node node = cluster.get(name);
    String schema = "policed_" + name;
    cluster.nodes().forEach(each -> each.execute("CREATE ROLE " + schema));
    node.execute(
        "CREATE SCHEMA %1$s; SET search_path = %1$s".formatted(schema),
        "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)",
        "ALTER TABLE t OWNER TO %s, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
            .formatted(schema),
        "ALTER TABLE t ADD luck float8 DEFAULT random(), ADD home regclass DEFAULT 't'");

    cluster.assertEqualTo(node, schema + ".t");
    assertThat(
            node.query(
                "SELECT relforcerowsecurity FROM pg_class WHERE oid = '%s.t'::regclass"
                    .formatted(schema)))
        .containsExactly("t");
    node.execute("DROP TABLE " + schema + ".t");
  }

  @Test
  void aPartitionWhoseRowsTheLogWouldLackIsRefused() {
    assertThatThrownBy(
            () ->
                hub.execute(
                    "BEGIN; CREATE TABLE joined (id int) PARTITION BY RANGE (id); CREATE UNLOGGED TABLE unseen (id int)",
                    "ALTER TABLE joined ATTACH PARTITION unseen DEFAULT"))
        .hasMessageContaining("could not capture the rows");
  }

  @Test
  void replayedDdlRunsAsItsRoleAndWithItsPath() {
    cluster.nodes().forEach(node -> node.execute("CREATE ROLE migrator"));
    hub.execute("CREATE SCHEMA migrated AUTHORIZATION migrator");
    cluster.settle();
    s1.execute(
        "SET ROLE migrator; SET search_path = migrated",
        "CREATE FUNCTION inside(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1'",
        "CREATE FUNCTION outside(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN inside($1); END'",
        "CREATE TABLE t AS SELECT 1 AS id",
        "ALTER TABLE t ADD CHECK (current_user = 'migrator' AND outside(id) = 1)");

    cluster.assertEverywhere("migrated.t", "(1)");
    assertThat(
            s2.number(
                "SELECT count(*) FROM pg_constraint WHERE conrelid = 'migrated.t'::regclass AND convalidated"))
        .isOne();
    hub.execute("DROP SCHEMA migrated CASCADE");
  }

  @Test
  void theRightToWriteAllDataDoesNotReachHubcapsTables() {
    List<String> tables = s1.query("SELECT tablename FROM pg_tables WHERE schemaname = 'hubcap'");
    assertThat(tables).contains("outbox", "flag", "node", "parked");
    for (String table : tables) {
      // Applications take events out of the inbox.
      String change =
          table.equals("inbox") ? "UPDATE hubcap.%s SET type = ''" : "DELETE FROM hubcap.%s";
      for (String write : List.of("INSERT INTO hubcap.%s DEFAULT VALUES", change)) {
        assertThatThrownBy(
                () ->
                    s1.execute(
                        "BEGIN; SET session_replication_role = replica; SET ROLE pg_write_all_data",
                        write.replace("%s", table)))
            .hasMessageContaining("hubcap." + table + ": only Hubcap writes it");
      }
    }
  }

  @Test
  void initReportsAnotherKeyAndItsStatementsMendIt() {
    try (Cluster fresh =
        new Cluster().node("hub", Servers.shared(18)).node("s1", Servers.shared(14))) {
      Node spoke = fresh.get("s1");
      fresh
          .get("hub")
          .execute(
              "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, n int)",
              "CREATE TABLE c (id int); CREATE TABLE d (id int NOT NULL); CREATE UNIQUE INDEX ON d (id)");
      spoke.execute(
          "CREATE TABLE a (id int); CREATE TABLE b (id int, n int PRIMARY KEY)",
          "CREATE TABLE c (id int PRIMARY KEY); CREATE TABLE d (id int)");

      fresh
          .hubcap("init", "--dry-run")
          .failed(
              1,
              "table public.a has no key, and the hub's has the key (id)",
              "table public.b has the key (n), and the hub's has the key (id)",
              "table public.c has the key (id), and the hub's has no key",
              "table public.d has no key");
      for (JsonNode problem : fresh.hubcap("init", "--dry-run", "--json").json().path("problems")) {
        spoke.execute(problem.path("mend").asText());
      }

      fresh.hubcap("init", "--dry-run").succeeded();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPEATABLE READ", "SERIALIZABLE"})
  void ddlUnderAnOldSnapshotMustBeRunAgain(String level) throws SQLException {
    for (String ddl : List.of("ALTER TABLE latecomer ADD n int", "DROP TABLE latecomer")) {
      cluster.settle();
      try (Connection connection = s1.connect();
          Statement old = connection.createStatement()) {
        old.execute("BEGIN ISOLATION LEVEL " + level + "; SELECT 1");
        hub.execute("CREATE TABLE latecomer (id int)");
        cluster.settle();

        assertThatThrownBy(() -> old.execute(ddl))
            .isInstanceOfSatisfying(
                SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("40001"));
      }
      s1.execute("BEGIN ISOLATION LEVEL " + level, "DROP TABLE latecomer", "COMMIT");
    }
    cluster.settle();
    assertThat(hub.query("SELECT to_regclass('latecomer')")).containsExactly("null");
  }

  @Test
  void openTransactionsWithDdlDoNotWaitForEachOther() throws SQLException {
    s2.execute("CREATE TABLE begun_first (id int); CREATE TABLE begun_second AS SELECT 1");
    try (Connection connection = s2.connect();
        Statement open = connection.createStatement()) {
      open.execute("BEGIN; ALTER TABLE begun_first ADD n int");
      s2.execute("SET lock_timeout = '10s'", "ALTER TABLE begun_second ADD n int DEFAULT 2");
      open.execute("COMMIT");
    }
    cluster.assertEverywhere("begun_second", "(1,2)");
  }

  @Test
  void aDefinersFunctionIsNotLeftWithTheReplicationUser() {
    String function = "BEGIN; CREATE FUNCTION lent() RETURNS int LANGUAGE sql AS 'SELECT 1'";
    String handOver = "SELECT hubcap.hand_over('FUNCTION', 'public.lent()', 'stranger')";
    s1.execute(function, handOver, "ROLLBACK");

    assertThatThrownBy(() -> s1.execute(function + " SECURITY DEFINER", handOver))
        .hasMessageContainingAll("public.lent()", "CREATE ROLE stranger;");
  }
}
