package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.SchemaContents;
import dev.hubcap.it.harness.SqlCase;
import dev.hubcap.it.harness.Warnings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DDL is replicated, refused with the way out, or left local with a warning. */
class DdlIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @ParameterizedTest(name = "{0} from {1}")
  @CsvSource({
    "create, hub",
    "create, s1",
    "create, s2",
    "columns, hub",
    "columns, s1",
    "columns, s2",
    "20-ddl-batches-and-blocks, s1",
    "22-volatile-defaults, s2",
    "24-index-concurrently, hub"
  })
  void aCaseReplicates(String name, String writer) {
    SqlCase.named(name).again(writer).assertReplicatesFrom(cluster, cluster.get(writer));
  }

  @Test
  void whatOtherNodesCannotFollowIsRefusedAndTheWayOutWorks() {
    s1.execute(
        "CREATE SCHEMA firm",
        "CREATE TYPE firm.mood AS ENUM ('ok')",
        "CREATE TABLE firm.t (id int PRIMARY KEY, a int, b int, mood firm.mood)",
        "CREATE TABLE firm.parent (id int)",
        "INSERT INTO firm.t VALUES (1, 2, 3, 'ok')");
    String[] statements = {
      "ALTER TABLE firm.t DROP COLUMN b",
      "ALTER TABLE firm.t ALTER a TYPE text",
      "ALTER TABLE firm.t RENAME a TO c",
      "ALTER TYPE firm.mood ADD VALUE 'fine'",
      "ALTER TABLE firm.t INHERIT firm.parent",
      "ALTER TABLE firm.t RENAME TO u",
      "ALTER SCHEMA firm RENAME TO moved"
    };
    for (String statement : statements) {
      assertThatThrownBy(() -> s1.execute(statement))
          .as(statement)
          .hasMessageContainingAll("Hubcap cannot replicate", "hubcap.tag_transaction");
    }
    assertThatThrownBy(() -> s1.execute("DROP TYPE firm.mood CASCADE"))
        .hasMessageContaining("dropping its column mood");
    assertThatThrownBy(() -> s1.executeLocally("ALTER TABLE firm.t REPLICA IDENTITY DEFAULT"))
        .hasMessageContaining("replicate.exclude");

    cluster.settle();
    cluster.nodes().forEach(node -> node.executeLocally(String.join("; ", statements)));
    s2.execute("UPDATE moved.u SET c = 'text', mood = 'fine'");

    cluster.assertEverywhere("moved.u", "(1,text,fine)");
    hub.execute("DROP TABLE moved.parent CASCADE");
    cluster.settle();
    cluster.nodes().forEach(node -> assertThat(SchemaContents.of(node, "moved")).isEmpty());
  }

  @Test
  void whatStaysLocalIsWarnedOf() {
    hub.execute("CREATE SCHEMA warned", "CREATE TABLE warned.t (id int PRIMARY KEY, note text)");
    for (String statement :
        new String[] {
          "CREATE VIEW warned.v AS SELECT 1",
          "DROP VIEW warned.v",
          "CREATE UNLOGGED TABLE warned.scratch (id serial)",
          "CREATE TRIGGER same BEFORE UPDATE ON warned.t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
          "GRANT SELECT ON warned.t TO PUBLIC",
          "COMMENT ON TABLE warned.t IS 'a note'",
          "ALTER TABLE warned.t ALTER note SET STORAGE EXTERNAL",
          "ALTER TABLE warned.t ADD more int, SET (fillfactor = 50)",
          "CREATE TABLE warned.packed (id int) WITH (fillfactor = 50)",
          "DO $$ BEGIN CREATE TABLE warned.guarded (); ALTER TABLE warned.guarded ENABLE ROW LEVEL SECURITY; END $$"
        }) {
      assertThat(Warnings.of(hub, statement))
          .as(statement)
          .singleElement()
          .asString()
          .startsWith("Hubcap does not replicate");
    }
    hub.execute("DROP SCHEMA warned CASCADE");
  }

  @Test
  void whatIsReplicatedOrChangesNothingEarnsNoWarning() {
    assertThat(
            Warnings.of(
                hub,
                "CREATE SCHEMA quiet",
                "CREATE TYPE quiet.mood AS ENUM ('ok')",
                "CREATE SEQUENCE quiet.counter",
                "CREATE TABLE quiet.t (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, mood quiet.mood, code int UNIQUE DEFERRABLE)",
                "CREATE TABLE IF NOT EXISTS quiet.t ()",
                "CREATE TABLE quiet.child (id int REFERENCES quiet.t)",
                "ALTER TABLE quiet.t ADD note text DEFAULT 'a', ADD counted serial",
                "ALTER TABLE quiet.t ADD IF NOT EXISTS note text",
                "ALTER TABLE quiet.t REPLICA IDENTITY FULL",
                "ALTER TABLE quiet.t ALTER note DROP DEFAULT",
                "ALTER TABLE quiet.child DROP CONSTRAINT child_id_fkey",
                "ALTER SEQUENCE quiet.counter OWNED BY quiet.child.id",
                "CREATE INDEX by_note ON quiet.t (note)",
                "REINDEX TABLE quiet.t",
                "DROP INDEX quiet.by_note",
                "CREATE TEMP TABLE mine (id serial PRIMARY KEY)",
                "ALTER TABLE mine ADD note text",
                "DROP TABLE mine",
                "TRUNCATE quiet.t RESTART IDENTITY",
                "DROP TABLE quiet.t, quiet.child",
                "DROP TABLE IF EXISTS quiet.t"))
        .isEmpty();
    cluster.settle();
  }

  @Test
  void anOrdinaryUserCanNeitherWriteControlRecordsNorTagWithoutAGrant() {
    s2.execute("CREATE ROLE clerk", "CREATE SCHEMA office AUTHORIZATION clerk");
    String asClerk = "SET SESSION AUTHORIZATION clerk";
    for (String statement :
        new String[] {
          "SELECT hubcap.tag_transaction('\\x80')",
          "SELECT hubcap.emit('tag', '80')",
          "SELECT hubcap.begin_applying()",
          "INSERT INTO hubcap.outbox (kind, payload) VALUES ('tag', '80')",
          "INSERT INTO hubcap.flag VALUES (pg_current_xact_id(), 'own ddl')"
        }) {
      assertThatThrownBy(() -> s2.execute(asClerk, statement))
          .as(statement)
          .hasMessageContaining("permission denied");
    }
    assertThat(
            s2.query(
                """
                SELECT proname FROM pg_proc WHERE pronamespace = 'hubcap'::regnamespace AND has_function_privilege('clerk', oid, 'EXECUTE')
                UNION ALL
                SELECT relname FROM pg_class WHERE relnamespace = 'hubcap'::regnamespace AND relkind = 'r'
                  AND has_table_privilege('clerk', oid, 'INSERT, UPDATE, DELETE, TRUNCATE')"""))
        .isEmpty();

    s2.execute(
        asClerk,
        "CREATE TABLE office.memo (id serial, note text)",
        "SELECT pg_logical_emit_message(true, 'hubcap', 'tag'); INSERT INTO office.memo VALUES (0, 'shared')");
    s2.execute("GRANT EXECUTE ON FUNCTION hubcap.tag_transaction TO clerk");
    s2.execute(
        asClerk,
        "SELECT hubcap.tag_transaction('\\x80'); INSERT INTO office.memo VALUES (0, 'local')");
    cluster.settle();

    assertThat(hub.rows("office.memo")).containsExactly("(0,shared)");
    assertThat(s2.rows("office.memo")).containsExactly("(0,local)", "(0,shared)");
    s2.execute("DROP TABLE office.memo");
  }

  @Test
  void aVirtualColumnIsRefusedSincePostgresWouldRefuseEveryUpdate() {
    String columns = "(id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL)";
    assertThatThrownBy(() -> hub.execute("CREATE TABLE virtual " + columns))
        .hasMessageContaining("Declare it STORED");

    // If a later release of PostgreSQL lets this through, the refusal can go.
    assertThatThrownBy(
            () ->
                hub.execute(
                    "BEGIN",
                    "SELECT hubcap.begin_own_ddl()",
                    "CREATE TABLE virtual " + columns,
                    "ALTER TABLE virtual REPLICA IDENTITY FULL",
                    "CREATE PUBLICATION virtual FOR TABLE virtual WITH (publish_generated_columns = stored)",
                    "UPDATE virtual SET id = 1"))
        .hasMessageContaining("must not contain unpublished generated columns");
  }
}
