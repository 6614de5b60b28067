package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.ObjectContents;
import dev.hubcap.it.harness.ObjectScripts;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.Warnings;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** DDL on everything but a table's own definition, between PostgreSQL 14, 16 and 18. */
class ObjectsIT {
  @Test
  void eachKindIsCreatedAlteredAndDroppedFromDifferentNodes() {
    Cluster cluster = Cluster.shared();
    ObjectScripts.createRoles(cluster);

    runAndCompare(cluster, "hub", "create");
    assertThat(cluster.get("s1").query("SELECT what FROM kinds.audit"))
        .as("the trigger fired at the origin only")
        .containsExactly("INSERT ?", "INSERT ?");

    runAndCompare(cluster, "s1", "alter");
    cluster.assertEqualTo(
        cluster.get("s1"), "kinds.item", "kinds.audit", "kinds.moods", "kinds.sooner");
    for (Node node : cluster.nodes()) {
      assertThat(node.query("SELECT extversion FROM pg_extension WHERE extname = 'seg'"))
          .containsExactly("1.2");
    }
    assertThat(
            cluster.nodes().stream()
                .map(node -> node.number("SELECT nextval('kinds_other.voucher')")))
        .containsExactly(129L, 130L, 131L);

    runAndCompare(cluster, "s2", "drop");
    cluster.get("s1").execute("DROP SCHEMA kinds CASCADE");
    cluster.settle();
    cluster.nodes().forEach(node -> assertThat(dump(node)).isEmpty());
  }

  @Test
  void twoNodesMayRunOneMigrationAtOnce() throws SQLException {
    Cluster cluster = Cluster.shared();
    atOnce(
        cluster,
        """
        CREATE SCHEMA twice; SET LOCAL search_path = twice; CREATE TYPE e AS ENUM ('a'); ALTER TYPE e ADD VALUE 'b';
        CREATE FUNCTION f() RETURNS int LANGUAGE sql RETURN 1; CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE sql RETURN 2;
        CREATE VIEW v AS SELECT relname FROM pg_class; COMMENT ON VIEW v IS 'c'; GRANT SELECT ON v TO PUBLIC
        """);
    cluster.settle();
    cluster.get("s2").execute("CREATE OR REPLACE VIEW twice.v AS SELECT 'x'::name AS relname");
    cluster.settle();
    for (Node node : cluster.nodes()) {
      assertThat(node.query("SELECT twice.f(), enum_range(NULL::twice.e), * FROM twice.v"))
          .containsExactly("2|{a,b}|x");
    }
    cluster.get("hub").execute("DROP SCHEMA twice CASCADE");
    cluster.settle();
  }

  /** No node has a superuser for Hubcap, each has another name for it, and s2 has rules. */
  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class WithTheLeastRights {
    private final Cluster cluster =
        new Cluster()
            .node("hub", Servers.shared(18))
            .node("s1", Servers.shared(14))
            .node("s2", Servers.shared(16))
            .settings("replicate: { exclude: [\"scratch.*\"] }")
            .settings("s2", "receive: [{ table: public.staff, drop-columns: [salary] }]");
    private final Node hub = cluster.get("hub");
    private final Node s1 = cluster.get("s1");
    private final Node s2 = cluster.get("s2");
    private final String app = cluster.name() + "_app";
    private String missingRoles;
    private String differentObject;
    private String leftOut;
    private List<String> atHub;
    private List<String> copied;

    @BeforeAll
    void copyTheHub() {
      ObjectScripts.createRoles(cluster);
      ObjectScripts.run(hub, "create");
      hub.execute("CREATE OPERATOR !== (function = int4ne, leftarg = int, rightarg = int)");
      hub.execute(
          "CREATE ROLE %1$s; CREATE SCHEMA app AUTHORIZATION %1$s; GRANT CREATE ON SCHEMA public TO %1$s; SET ROLE %1$s"
              .formatted(app),
          "CREATE TABLE staff (id int PRIMARY KEY, name text, salary int); CREATE VIEW payroll AS SELECT sum(salary) FROM staff",
          "CREATE VIEW names AS SELECT name FROM staff; CREATE VIEW databases AS SELECT datname FROM pg_database",
          "CREATE FUNCTION app.early() RETURNS int LANGUAGE sql RETURN 1; CREATE FUNCTION rate() RETURNS int LANGUAGE sql RETURN 1");
      s1.execute(
          "CREATE VIEW databases AS SELECT datname FROM pg_database; CREATE FUNCTION rate() RETURNS int LANGUAGE sql RETURN 2");
      for (Node node : cluster.nodes()) {
        cluster.login(node.name(), user(node), "secret");
      }
      for (Node node : cluster.nodes()) {
        String grants =
            cluster.hubcap("init", "--print-grants", "--node", node.name()).succeeded().out();
        node.execute(grants, "ALTER ROLE %s PASSWORD 'secret'".formatted(user(node)));
      }
      cluster.startRun();

      missingRoles = cluster.hubcap("init").err();
      for (Node spoke : List.of(s1, s2)) {
        spoke.execute(
            "CREATE ROLE %1$s; GRANT %1$s, objects_owner, objects_reader TO %2$s"
                .formatted(app, user(spoke)));
      }
      s1.execute(
          "ALTER VIEW databases OWNER TO %1$s; ALTER FUNCTION rate OWNER TO %1$s".formatted(app));
      differentObject = cluster.hubcap("init").err();
      s1.execute("DROP FUNCTION rate");
      leftOut = cluster.hubcap("init").succeeded().err();
      atHub = dump(hub);
      copied = dump(s1);
    }

    @AfterAll
    void close() {
      cluster.close();
    }

    @Test
    void theFirstCopyCarriesEachKindAndSaysWhatStandsInItsWay() {
      assertThat(missingRoles).contains("CREATE ROLE " + app + ";", "TO " + user(s1) + ";");
      assertThat(differentObject).contains("defines the routine public.rate() differently");
      assertThat(leftOut).contains("not copied: operator public.!==(integer,integer)");
      assertThat(copied).containsExactlyInAnyOrderElementsOf(atHub);
      cluster.assertEqualTo(hub, "kinds.item", "kinds.audit", "kinds.moods");

      s1.execute("SET ROLE " + app, "ALTER FUNCTION app.early RENAME TO late; DROP VIEW databases");
      cluster.settle();
      assertThat(hub.query("SELECT app.late(), to_regclass('databases')"))
          .containsExactly("1|null");
    }

    @Test
    void aSpokeThatLacksAColumnGoesWithoutWhatNeedsIt() {
      s1.execute(
          "SET ROLE " + app,
          "CREATE VIEW rich AS SELECT * FROM payroll; COMMENT ON VIEW rich IS 'r'; COMMENT ON COLUMN staff.salary IS 's'",
          "GRANT SELECT (name, salary) ON staff TO objects_reader",
          "CREATE FUNCTION cap() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.salary := 9; RETURN NEW; END'",
          "CREATE TRIGGER cap BEFORE INSERT ON staff FOR EACH ROW EXECUTE FUNCTION cap()");
      cluster.settle();

      String facts =
          "SELECT to_regclass('names'), to_regclass('payroll'), to_regclass('rich'), has_column_privilege('objects_reader', 'staff', 'name', 'SELECT'),"
              + " (SELECT count(*) FROM pg_trigger WHERE tgname = 'cap')";
      assertThat(hub.query(facts)).containsExactly("names|payroll|rich|t|1");
      assertThat(s2.query(facts)).containsExactly("names|null|null|t|0");
    }

    @Test
    void whatStaysLocalIsWarnedOfWhereItMightBeExpectedToTravel() {
      assertThat(
              Warnings.of(
                  hub,
                  "CREATE SCHEMA IF NOT EXISTS scratch; CREATE TABLE scratch.t (n int); CREATE VIEW scratch.v AS TABLE scratch.t",
                  "GRANT SELECT ON scratch.t TO PUBLIC; CREATE TEMP VIEW passing AS SELECT 1",
                  "BEGIN; CREATE VIEW undone AS SELECT 1; ROLLBACK"))
          .isEmpty();
      for (String statement :
          List.of(
              "CREATE VIEW peek AS TABLE scratch.v",
              "GRANT SELECT ON peek TO PUBLIC",
              "ALTER VIEW peek RENAME TO peep",
              "DROP VIEW peep",
              "CREATE OPERATOR === (function = int4eq, leftarg = int, rightarg = int)",
              "DROP OPERATOR === (int, int)",
              "GRANT USAGE ON LANGUAGE sql TO objects_clerk",
              "ALTER TABLE kinds.item ENABLE ALWAYS TRIGGER checked")) {
        assertThat(Warnings.of(hub, statement))
            .as(statement)
            .singleElement()
            .asString()
            .startsWith("Hubcap does not replicate");
      }
      cluster.settle();
      assertThat(
              s1.query(
                  "SELECT to_regnamespace('scratch'), to_regclass('undone'), tgenabled FROM pg_trigger WHERE tgname = 'checked'"))
          .containsExactly("null|null|O");
    }

    @Test
    void initCopiesWhatTheHubHasNewlyTakenIn() {
      hub.execute("CREATE SCHEMA IF NOT EXISTS scratch; CREATE VIEW scratch.moved AS SELECT 7");
      assertThat(Warnings.of(hub, "ALTER VIEW scratch.moved SET SCHEMA public")).hasSize(1);
      cluster.hubcap("init").succeeded();
      cluster.assertEverywhere("moved", "(7)");
    }

    @Test
    void anOrdinaryUserGainsNothingAndAMissingRoleCanBeMended() {
      String guest = cluster.name() + "_guest";
      hub.execute("CREATE ROLE " + guest);
      s2.execute("CREATE ROLE " + guest);
      hub.execute(
          "SET ROLE " + app,
          "SET hubcap.caller_role = postgres",
          "CREATE FUNCTION app.who() RETURNS name LANGUAGE sql SECURITY DEFINER RETURN current_user",
          "GRANT USAGE ON SCHEMA app TO " + guest);

      assertThat(refusalAt(s1)).contains("CREATE ROLE " + guest + ";");
      s1.execute("CREATE ROLE " + guest);
      cluster.hubcap("errors", "retry", "--all").succeeded();
      cluster.settle();
      assertThat(
              s1.query("SELECT app.who(), has_schema_privilege('" + guest + "', 'app', 'USAGE')"))
          .containsExactly(app + "|t");

      // Here the function is Hubcap's user's, who could replace it; the role may not.
      s1.executeLocally("ALTER FUNCTION app.who OWNER TO " + user(s1));
      hub.execute("SET ROLE " + app, "ALTER FUNCTION app.who STABLE");
      assertThat(refusalAt(s1)).contains("as role " + app, "must be owner");
      s1.executeLocally("ALTER FUNCTION app.who OWNER TO " + app);
      cluster.hubcap("errors", "retry", "--all").succeeded();
      cluster.settle();
    }

    @Test
    void twoDefinitionsAtOnceAreNotSwappedInSilence() throws SQLException {
      String define =
          "SET LOCAL ROLE "
              + app
              + "; CREATE OR REPLACE FUNCTION rate() RETURNS int LANGUAGE sql RETURN ";
      atOnce(cluster, define + 10, define + 20);

      assertThat(List.of(refusalAt(hub), refusalAt(s1), refusalAt(s2)))
          .allMatch(message -> message.contains("defines the routine public.rate() differently"));
      // Each node takes another way out.
      s1.executeLocally(define + 10);
      cluster.hubcap("errors", "retry", parkedAt(s1)).succeeded();
      cluster.hubcap("errors", "discard", parkedAt(hub)).succeeded();
      s2.executeLocally("DROP FUNCTION rate");
      cluster.hubcap("errors", "discard", parkedAt(s2)).succeeded();
      hub.execute("BEGIN; " + define + "40; COMMIT");
      cluster.settle();
      cluster.nodes().forEach(node -> assertThat(node.number("SELECT rate()")).isEqualTo(40));
    }

    private String refusalAt(Node node) {
      return await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> node.query("SELECT message FROM hubcap.parked"), found -> !found.isEmpty())
          .get(0);
    }

    private String parkedAt(Node node) {
      return node.name() + ":" + node.number("SELECT scn FROM hubcap.parked");
    }

    private String user(Node node) {
      return cluster.name() + "_hubcap_" + node.name();
    }
  }

  private static void runAndCompare(Cluster cluster, String origin, String script) {
    Node writer = cluster.get(origin);
    List<String> before = dump(writer);
    assertThat(ObjectScripts.run(writer, script)).as("warnings of %s", script).isEmpty();
    cluster.settle();
    List<String> expected = dump(writer);
    assertThat(expected).isNotEqualTo(before);
    for (Node node : cluster.nodes()) {
      assertThat(dump(node))
          .as("%s after %s", node, script)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /** Neither the hub's transaction nor s1's commits before both have done their work. */
  private static void atOnce(Cluster cluster, String... requests) throws SQLException {
    try (Connection hub = cluster.get("hub").connect();
        Connection s1 = cluster.get("s1").connect();
        Statement atHub = hub.createStatement();
        Statement atS1 = s1.createStatement()) {
      atHub.execute("BEGIN; " + requests[0]);
      atS1.execute("BEGIN; " + requests[requests.length - 1]);
      atHub.execute("COMMIT");
      atS1.execute("COMMIT");
    }
  }

  private static List<String> dump(Node node) {
    return ObjectContents.of(node, ObjectScripts.SCHEMAS);
  }
}
