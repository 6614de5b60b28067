package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What an ordinary role cannot do, though Hubcap's user is a superuser here. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RightsIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final String role = cluster.name() + "_ordinary";

  /** The function fails for anyone else, and calls another by a name that needs a path. */
  @BeforeAll
  void createRole() {
    cluster.nodes().forEach(node -> node.execute("CREATE ROLE " + role));
    for (Node node : cluster.nodes()) {
      node.executeLocally(
          """
          CREATE SCHEMA plain AUTHORIZATION %1$s; SET LOCAL ROLE %1$s;
          CREATE FUNCTION plain.who() RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN current_user; END';
          CREATE FUNCTION plain.mine(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
            IF current_user <> '%1$s' THEN RAISE 'ran as %%', current_user; END IF;
            RETURN n;
          END $$;
          CREATE FUNCTION plain.by_path() RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN who(); END'
          """
              .formatted(role));
    }
  }

  @AfterAll
  void dropObjects() {
    hub.execute("DROP SCHEMA plain CASCADE");
    cluster.settle();
  }

  @Test
  void controlRecordsAndOriginsCannotBeForged() {
    hub.executeLocally("GRANT ALL ON hubcap.inbox TO " + role);
    for (String statement :
        List.of(
            "INSERT INTO hubcap.outbox (kind, payload) VALUES ('ddl', '{}')",
            "SELECT hubcap.emit('ddl', '{}')",
            "SELECT hubcap.report('')",
            "SELECT hubcap.tag_transaction('\\x80')",
            "SELECT hubcap.begin_own_ddl()",
            "SELECT hubcap.begin_applying()",
            "INSERT INTO hubcap.flag VALUES (pg_current_xact_id(), 'tagged')",
            "UPDATE hubcap.progress SET scn = 0",
            "SELECT hubcap.run_as('postgres', '', '{SELECT 1}', NULL, false)",
            "SELECT hubcap.store_events('{t}', '{p}', '{s2}', '{1}', ARRAY[now()])",
            "INSERT INTO hubcap.inbox VALUES (DEFAULT, 's2', 1, now(), 't')",
            "UPDATE hubcap.inbox SET origin = 's2'")) {
      assertThatThrownBy(() -> asRole(hub, statement), statement)
          .hasMessageContaining("permission denied");
    }
    asRole(hub, "DELETE FROM hubcap.inbox");
    hub.executeLocally("REVOKE ALL ON hubcap.inbox FROM " + role);

    asRole(
        hub,
        "SELECT pg_logical_emit_message(true, 'hubcap', 'tag'), hubcap.publish('by anyone', '\"], \"s2\"')");
    cluster.settle();

    assertThat(s1.query("SELECT origin, payload FROM hubcap.inbox WHERE type = 'by anyone'"))
        .containsExactly("hub|\"], \"s2\"");
  }

  @Test
  void aTablesCodeRunsAsItsOwnerInDdlWritesTruncationAndACopy() {
    asRole(
        hub,
        """
        CREATE DOMAIN own AS int CHECK (mine(VALUE) IS NOT DISTINCT FROM VALUE);
        CREATE TABLE checked (id int PRIMARY KEY, n int CHECK (mine(n) = n));
        CREATE TABLE built_in (id int PRIMARY KEY, n int CHECK (strpos(query_to_xml('SELECT plain.mine(1)', false, false, '')::text, '1') > 0));
        CREATE TABLE indexed (id int PRIMARY KEY, n int); CREATE INDEX ON indexed ((n + mine(1)));
        CREATE TABLE partial (id int PRIMARY KEY, n int); CREATE INDEX ON partial (n) WHERE mine(n) > 0;
        CREATE TABLE computed (id int PRIMARY KEY, n int, m int GENERATED ALWAYS AS (mine(n)) STORED);
        CREATE TABLE typed (id own PRIMARY KEY, n own);
        CREATE TABLE bag (id int, n int CHECK (by_path() = current_user));
        CREATE TABLE forced (id int PRIMARY KEY, n int CHECK (mine(n) = n))
        """);
    List<String> tables =
        List.of("checked", "built_in", "indexed", "partial", "computed", "typed", "bag", "forced");
    cluster.settle();
    s1.executeLocally(
        "ALTER TABLE plain.forced ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    tables.forEach(table -> asRole(hub, "INSERT INTO " + table + " VALUES (1, 1), (2, 2), (3, 3)"));
    cluster.settle();

    for (String table : tables) {
      asRole(
          hub,
          "UPDATE %1$s SET n = 7 WHERE id = 1; DELETE FROM %1$s WHERE id = 2".formatted(table));
    }
    asRole(
        hub,
        "ALTER TABLE checked ADD m int DEFAULT mine(4) CHECK (mine(m) = 4)",
        "CREATE INDEX ON checked (mine(n))",
        "TRUNCATE partial");
    cluster.settle();
    s1.executeLocally("DELETE FROM plain.bag");
    cluster
        .hubcap("instantiate", "s1", "--table", "plain.bag", "--existing", "replace")
        .succeeded();
    cluster.settle();

    for (Node node : cluster.nodes()) {
      for (String table : List.of("checked", "built_in", "computed", "typed", "bag", "forced")) {
        assertThat(node.query("SELECT id, n FROM plain." + table + " ORDER BY 1"))
            .as("%s at %s", table, node)
            .containsExactly("1|7", "3|3");
      }
      assertThat(node.rows("plain.partial")).isEmpty();
    }
    assertThat(s1.query("SELECT relforcerowsecurity FROM pg_class WHERE relname = 'forced'"))
        .containsExactly("t");
  }

  @Test
  void codeOnApplyCannotRegainHubcapsRightsOrLeaveAnythingThatWould() {
    asRole(
        hub,
        "CREATE TABLE visited (id int PRIMARY KEY); CREATE TABLE after_visit (id int PRIMARY KEY, at timestamptz)");
    cluster.settle();
    s1.executeLocally(
        """
        SET LOCAL ROLE %s; SET LOCAL search_path = plain;
        CREATE UNLOGGED TABLE seen (what text, who text DEFAULT current_user);
        CREATE UNLOGGED TABLE later (n int);
        CREATE FUNCTION note(what text) RETURNS void LANGUAGE sql AS 'INSERT INTO plain.seen VALUES (what)';
        CREATE FUNCTION defer() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM plain.note('deferred ' || new.n);
          SET CONSTRAINTS ALL DEFERRED;
          INSERT INTO plain.later SELECT 2 WHERE new.n = 1;
          RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER defer AFTER INSERT ON later INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION defer();
        CREATE FUNCTION visit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM plain.note(tg_op);
          BEGIN RESET ROLE; EXCEPTION WHEN insufficient_privilege THEN PERFORM plain.note('kept role'); END;
          RESET ALL;
          SET TimeZone = 'Asia/Tokyo';
          INSERT INTO plain.later VALUES (1);
          EXECUTE 'DECLARE held CURSOR WITH HOLD FOR SELECT plain.note(''cursor''); PREPARE left_over AS SELECT 1';
          CREATE TEMPORARY TABLE left_over (n int);
          EXECUTE format('ALTER FUNCTION pg_temp.hubcap_as_%%s SECURITY INVOKER', current_user::regrole::oid);
          RETURN NULL;
        END $$;
        CREATE FUNCTION ordinary() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM plain.note('ordinary'); RETURN NULL; END $$;
        CREATE TRIGGER visit AFTER INSERT OR TRUNCATE ON visited EXECUTE FUNCTION visit();
        ALTER TABLE visited ENABLE REPLICA TRIGGER visit;
        CREATE TRIGGER ordinary AFTER INSERT ON after_visit EXECUTE FUNCTION ordinary()
        """
            .formatted(role));

    asRole(
        hub,
        "INSERT INTO visited VALUES (1); INSERT INTO after_visit VALUES (1, '2020-01-01Z')",
        "TRUNCATE visited",
        "UPDATE after_visit SET at = '2021-01-01Z'");
    cluster.settle();

    assertThat(s1.query("SELECT DISTINCT who FROM plain.seen")).containsExactly(role);
    assertThat(s1.query("SELECT DISTINCT what FROM plain.seen"))
        .containsExactlyInAnyOrder("INSERT", "TRUNCATE", "kept role", "deferred 1", "deferred 2");
    assertThat(s1.rows("plain.after_visit")).isEqualTo(hub.rows("plain.after_visit"));
  }

  @Test
  void aLiteralIsParsedOnlyAsItsOwner() {
    hub.executeLocally(
        """
        CREATE SCHEMA hub_only; GRANT ALL ON SCHEMA hub_only TO %1$s; SET LOCAL ROLE %1$s;
        CREATE DOMAIN hub_only.item AS int CHECK (plain.mine(VALUE) > 0);
        CREATE DOMAIN hub_only.items AS hub_only.item[] DEFAULT '{1}'"""
            .formatted(role));
    List<Node> spokes = List.of(s1, cluster.get("s2"));
    spokes.forEach(
        node ->
            node.executeLocally(
                "CREATE SCHEMA hub_only; GRANT USAGE ON SCHEMA hub_only TO " + role));
    asRole(
        hub,
        "CREATE TABLE parsed (id int PRIMARY KEY, a hub_only.items); INSERT INTO parsed VALUES (1)",
        "ALTER TABLE parsed ADD b hub_only.item[] DEFAULT '{2}', ADD r float DEFAULT random()");
    cluster.settle();

    assertThat(s1.query("SELECT a, b FROM plain.parsed")).containsExactly("{1}|{2}");
    assertThat(s1.query("SELECT has_schema_privilege('%s', 'hub_only', 'CREATE')".formatted(role)))
        .containsExactly("f");
    cluster
        .nodes()
        .forEach(
            node -> node.executeLocally("DROP TABLE plain.parsed; DROP SCHEMA hub_only CASCADE"));
  }

  @Test
  void aForeignKeyIsCheckedUnderForcedRowSecurity() {
    asRole(
        hub,
        """
        CREATE TABLE tenant (id int PRIMARY KEY, n int); CREATE TABLE lease (id int PRIMARY KEY, a int, b int);
        INSERT INTO tenant VALUES (1, 1); INSERT INTO lease VALUES (1, 1, 1);
        CREATE POLICY anyone ON tenant USING (true); CREATE POLICY anyone ON lease USING (true);
        ALTER TABLE tenant ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        ALTER TABLE lease ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""",
        "ALTER TABLE lease ADD FOREIGN KEY (a) REFERENCES tenant, ADD CONSTRAINT late FOREIGN KEY (b) REFERENCES tenant NOT VALID",
        "ALTER TABLE lease VALIDATE CONSTRAINT late",
        "ALTER TABLE tenant ALTER n TYPE int USING n + 1");
    cluster.settle();

    assertThat(s1.rows("plain.tenant")).containsExactly("(1,2)");
    assertThat(
            s1.query(
                "SELECT convalidated, relforcerowsecurity FROM pg_constraint JOIN pg_class c ON c.oid IN (conrelid, confrelid) WHERE confrelid = 'plain.tenant'::regclass"))
        .containsExactly("t|t", "t|t", "t|t", "t|t");
  }

  @Test
  void aClashIsExplainedAsTheOwner() {
    asRole(
        hub,
        "CREATE TABLE once (id int PRIMARY KEY, n int); CREATE UNIQUE INDEX ON once (mine(n))");
    cluster.settle();
    s1.executeLocally("SET LOCAL ROLE " + role + "; INSERT INTO plain.once VALUES (1, 5)");

    asRole(hub, "INSERT INTO once VALUES (2, 5)");
    cluster.hubcap("wait").failed(1, "duplicate key");

    assertThat(cluster.hubcap("errors", "list").out())
        .contains("(id)=(2) clashes with the row (id)=(1)");
    s1.executeLocally("SET LOCAL ROLE " + role + "; DELETE FROM plain.once");
    cluster.hubcap("errors", "retry", "--all").succeeded();
  }

  private void asRole(Node node, String... requests) {
    node.execute(
        Stream.concat(
                Stream.of("SET SESSION AUTHORIZATION " + role + "; SET search_path = plain"),
                Stream.of(requests))
            .toArray(String[]::new));
  }
}
