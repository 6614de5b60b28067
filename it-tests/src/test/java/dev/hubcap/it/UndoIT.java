package dev.hubcap.it;

import static dev.hubcap.it.harness.Replays.mine;
import static dev.hubcap.it.harness.Replays.nextScn;
import static dev.hubcap.it.harness.Replays.psql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code mine --undo}, run with psql on one node of a live deployment. */
class UndoIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void aDeleteComesBackEverywhereWithoutItsTriggersAndCascadesRunningAgain() {
    hub.execute(
        """
        CREATE SCHEMA undo_fk; SET search_path = undo_fk;
        CREATE TABLE parent (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED);
        CREATE TABLE child (id int, parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF child FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF child DEFAULT;
        CREATE TABLE audit (what text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO undo_fk.audit VALUES (tg_op); RETURN NULL; END';
        INSERT INTO parent OVERRIDING SYSTEM VALUE VALUES (-1), (-2); INSERT INTO child VALUES (1, -1), (11, -1), (2, -2);
        CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON parent FOR EACH ROW EXECUTE FUNCTION note()
        """);
    long mistake =
        commit(
            s2,
            "DELETE FROM undo_fk.parent WHERE id = -1; UPDATE undo_fk.parent SET id = DEFAULT; UPDATE undo_fk.child SET id = 12");

    psql(
            s1,
            undo("--scn", mistake, "--table", "undo_fk.low", "--table", "undo_fk.high")
                .succeeded()
                .out())
        .failed(3, "would break the foreign key");
    psql(s1, undo("--scn", mistake, "--table", "undo_fk.child").failed(1, "no change").out())
        .failed(3, "nothing was undone");
    Outcome part = undo("--scn", mistake, "--table", "undo_fk.\"child\"", "--table", "*.l*w");
    assertThat(part.err()).contains("A partition goes by its own name");
    psql(s1, part.out()).failed(3, "table undo_fk.child without its partition undo_fk.high");
    String script = undo("--scn", mistake, "--schema", "undo_fk").succeeded().out();
    psql(s1, script, "-1").failed(3, "without psql -1");
    s1.executeLocally("ALTER TABLE undo_fk.parent ENABLE ALWAYS TRIGGER note");
    psql(s1, script).failed(3, "the trigger note on undo_fk.parent is enabled ALWAYS");
    s1.executeLocally("ALTER TABLE undo_fk.parent ENABLE TRIGGER note");
    psql(s1, script).succeeded();

    cluster.assertEverywhere("undo_fk.parent", "(-1,-2)", "(-2,-4)");
    cluster.assertEverywhere("undo_fk.child", "(1,-1)", "(11,-1)", "(2,-2)");
    cluster.assertEverywhere("undo_fk.audit");
    psql(hub, script).failed(3, "is no longer as SCN " + mistake + " left it");
  }

  @Test
  void deferrableConstraintsHoldThoughTheirTriggersAreOff() {
    hub.execute(
        """
        CREATE TABLE undo_deferred (id int PRIMARY KEY DEFERRABLE, n int, EXCLUDE USING gist (int4range(n, n + 2) WITH &&) WHERE (n > 0) DEFERRABLE);
        INSERT INTO undo_deferred VALUES (1, 10), (2, 0)
        """);
    String script = undo("--scn", commit(hub, "DELETE FROM undo_deferred")).succeeded().out();

    hub.execute("INSERT INTO undo_deferred VALUES (1, 0)");
    psql(hub, script).failed(3, "would break the constraint undo_deferred_pkey");
    hub.execute("UPDATE undo_deferred SET id = 3, n = 11");
    psql(hub, script).failed(3, "would break the constraint undo_deferred_int4range_excl");
    hub.execute("UPDATE undo_deferred SET n = 0");
    psql(hub, script).succeeded();

    assertThat(hub.rows("undo_deferred")).containsExactly("(1,10)", "(2,0)", "(3,0)");
  }

  @Test
  void laterTransactionsAreListedAndCascadeFollowsThem() {
    hub.execute(
        "CREATE TABLE undo_later (id int PRIMARY KEY, n int); INSERT INTO undo_later SELECT generate_series(1, 5), 0");
    long mistake = commit(s1, "UPDATE undo_later SET n = 1 WHERE id <= 2");
    long direct =
        commit(
            s2,
            "UPDATE undo_later SET n = 2 WHERE id = 3; UPDATE undo_later SET n = 2 WHERE id = 1");
    long unrelated = commit(hub, "UPDATE undo_later SET n = 3 WHERE id = 5");
    long indirect = commit(hub, "DELETE FROM undo_later WHERE id IN (3, 4)");

    Outcome alone = undo("--scn", mistake).succeeded();
    assertThat(alone.err()).contains("1 later transaction", "SCN " + direct + ", s2", "--cascade");
    psql(hub, alone.out(), "-v", "ON_ERROR_ROLLBACK=on")
        .failed(3, "nothing was undone", "expected {1,1}, found {1,2}");
    assertThat(hub.rows("undo_later")).containsExactly("(1,2)", "(2,1)", "(5,3)");

    Outcome cascade = undo("--scn", mistake, "--cascade").succeeded();
    assertThat(cascade.err())
        .contains("SCN " + direct + ", ", "SCN " + indirect + ", ")
        .doesNotContain("SCN " + unrelated + ", ");
    psql(hub, cascade.out()).succeeded();
    cluster.assertEverywhere("undo_later", "(1,0)", "(2,0)", "(3,0)", "(4,0)", "(5,3)");
  }

  @Test
  void rowsGoBackIntoTablesThatWereRenamedAndAlteredSince() {
    hub.execute(
        "CREATE SCHEMA undo_old; CREATE TABLE undo_old.t (id int PRIMARY KEY, a text, old text); CREATE TABLE undo_old.bag (n int)",
        "INSERT INTO undo_old.t VALUES (1, 'a', 'o'), (2, 'b', 'o'); INSERT INTO undo_old.bag SELECT 1 FROM generate_series(1, 10)");
    long mistake =
        commit(
            s1,
            "DELETE FROM undo_old.t WHERE id = 1; UPDATE undo_old.t SET a = 'x', old = 'x'; UPDATE undo_old.bag SET n = 2");
    commit(
        hub,
        """
        ALTER TABLE undo_old.t RENAME a TO b; ALTER TABLE undo_old.t DROP old, ADD fresh int DEFAULT 7, ALTER id TYPE bigint;
        ALTER TABLE undo_old.t ALTER fresh SET DEFAULT 8; ALTER TABLE undo_old.t RENAME TO u;
        ALTER TABLE undo_old.bag ADD id serial; ALTER SCHEMA undo_old RENAME TO undo_new
        """);

    List<String> ids = hub.query("SELECT id FROM undo_new.bag ORDER BY id");

    Outcome undo = undo("--scn", mistake).succeeded();
    psql(s2, undo.out()).succeeded();

    assertThat(undo.err()).doesNotContain("later");
    cluster.assertEverywhere("undo_new.u", "(1,a,7)", "(2,b,7)");
    assertThat(hub.query("SELECT sum(n), count(*) FROM undo_new.bag")).containsExactly("10|10");
    assertThat(hub.query("SELECT id FROM undo_new.bag ORDER BY id")).isEqualTo(ids);
  }

  @Test
  void whatCannotBeUndoneIsSaidLoudly() {
    hub.execute(
        "CREATE TABLE undo_kept (n int); CREATE TABLE undo_emptied (n int); CREATE TABLE undo_dropped (n int)",
        "INSERT INTO undo_kept VALUES (1); INSERT INTO undo_dropped VALUES (1)");
    long mistake =
        commit(
            hub,
            "DELETE FROM undo_kept; DELETE FROM undo_dropped; TRUNCATE undo_emptied; DROP TABLE undo_dropped");

    Outcome undo = undo("--scn", mistake).failed(1, "CANNOT BE UNDONE");

    assertThat(undo.err())
        .contains(
            "TRUNCATE public.undo_emptied",
            "DROP TABLE public.undo_dropped",
            "1 change to public.undo_dropped");
    assertThat(psql(hub, undo.out()).succeeded().out())
        .contains("WARNING:  NOT UNDONE: SCN " + mistake + ": TRUNCATE");
    cluster.assertEverywhere("undo_kept", "(1)");
    undo("--redo").failed(2, "not both");
  }

  /** Returns its SCN. */
  private long commit(Node node, String transaction) {
    long scn = nextScn(cluster);
    node.execute(transaction);
    return scn;
  }

  private Outcome undo(Object... filter) {
    cluster.settle();
    return mine(cluster, Stream.concat(Stream.of("--undo"), Stream.of(filter)).toArray());
  }
}
