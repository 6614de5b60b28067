package dev.hubcap.it;

import static dev.hubcap.it.harness.Replays.mine;
import static dev.hubcap.it.harness.Replays.nextScn;
import static dev.hubcap.it.harness.Replays.psql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.ObjectScripts;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Replays;
import dev.hubcap.it.harness.Replays.Plain;
import dev.hubcap.it.harness.SchemaContents;
import dev.hubcap.it.harness.SqlCase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code mine --redo}, from the live journal into a database that has no Hubcap. */
class RedoIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Plain plain = new Plain(18);
  private final Node copy = plain.node();
  private final long since = nextScn(cluster);

  @AfterEach
  void dropTheCopy() {
    plain.close();
  }

  static Stream<String> cases() {
    return Boolean.getBoolean("slow")
        ? Stream.of(
            "partitions",
            "create",
            "columns",
            "renames",
            "retype",
            "keys",
            "names",
            "nested",
            "types",
            "14-unique-swap",
            "18-triggers-once",
            "22-volatile-defaults",
            "26-rows-over-1mb")
        : Stream.of("partitions", "22-volatile-defaults");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aScriptRebuildsDefinitionsAndRows(String name) {
    SqlCase sample = SqlCase.named(name).again("redo");
    sample.runOn(hub);
    try {
      assertThat(psql(copy, redo().out()).succeeded().out()).doesNotContain("WARNING");
      assertSame(sample.schema());
    } finally {
      hub.execute("DROP SCHEMA " + sample.schema() + " CASCADE");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "slow", matches = "true")
  void aJobFollowsEveryKindOfObject() {
    ObjectScripts.createRoles(cluster);
    try {
      for (String script : new String[] {"create", "alter", "drop"}) {
        ObjectScripts.run(hub, script);
        redo("--apply", plain.url());
        assertThat(Replays.objects(copy))
            .as(script)
            .containsExactlyInAnyOrderElementsOf(Replays.objects(hub));
      }
    } finally {
      hub.execute("DROP SCHEMA kinds CASCADE");
      cluster.settle();
    }
  }

  @Test
  void rowsAndMigrationsThatCrossDdlFitAllTheSame() {
    hub.execute(
        "CREATE SCHEMA redo_crossed; CREATE TABLE redo_crossed.t (id int PRIMARY KEY, a text, old text); CREATE TABLE redo_crossed.gone (id int)",
        "INSERT INTO redo_crossed.t VALUES (1, 'a', 'o')");
    cluster.settle();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    String migration =
        "CREATE TABLE redo_crossed.twice (id serial PRIMARY KEY); ALTER TABLE redo_crossed.twice ADD n int";
    try {
      hub.execute(
          "ALTER TABLE redo_crossed.t RENAME a TO b; ALTER TABLE redo_crossed.t RENAME TO u; DROP TABLE redo_crossed.gone",
          "ALTER TABLE redo_crossed.u DROP old, ADD fresh int DEFAULT 7; ALTER TABLE redo_crossed.u ALTER fresh SET DEFAULT 8",
          migration);
      s1.execute(
          "INSERT INTO redo_crossed.t VALUES (2, 'late', 'o'); UPDATE redo_crossed.t SET a = 'x'; INSERT INTO redo_crossed.gone VALUES (1)",
          migration);
      cluster.hubcap("resume", "propagation", "hub").succeeded();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  cluster
                      .get("s2")
                      .query("SELECT to_regclass('redo_crossed.twice')")
                      .contains("redo_crossed.twice"));
      // The job must remember the DDL from one run to the next.
      mine(cluster, "--redo", "--since", since, "--apply", plain.url()).succeeded();
    } finally {
      cluster.hubcap("resume", "propagation", "--all").succeeded();
    }

    assertThat(redo("--apply", plain.url()).err()).doesNotContain("WARNING");
    assertThat(copy.rows("redo_crossed.u")).containsExactly("(1,x,7)", "(2,x,7)");
    assertSame("redo_crossed");
  }

  @Test
  void aKeylessRowThatTwoNodesDeletedAtOnceCanBeInsertedAgain() {
    hub.execute(
        "CREATE TABLE redo_twins (n int); INSERT INTO redo_twins SELECT generate_series(1, 9)");
    redo("--apply", plain.url());
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    try {
      hub.execute("DELETE FROM redo_twins WHERE n = 1");
      s1.execute("DELETE FROM redo_twins WHERE n = 1");
    } finally {
      cluster.hubcap("resume", "propagation", "--all").succeeded();
    }
    cluster.settle();
    hub.execute("INSERT INTO redo_twins VALUES (1); UPDATE redo_twins SET n = n + 1 WHERE n > 1");

    assertThat(redo("--apply", plain.url(), "--json").json().path("mismatches").asInt()).isOne();
    assertThat(copy.rows("redo_twins")).contains("(1)").isEqualTo(hub.rows("redo_twins"));
  }

  @Test
  void aJobAppliesWhatIsNewOnceAndKeepsToItsFilter() {
    hub.execute(
        "CREATE TABLE redo_job (id int PRIMARY KEY, v text); CREATE TABLE redo_bag (n int)");
    hub.execute(
        "INSERT INTO redo_job VALUES (1, 'a'), (2, 'b'); INSERT INTO redo_bag VALUES (1), (1)");
    Object[] job = {"--apply", plain.url(), "--operation", "ddl,insert,update"};

    assertThat(redo("--apply", plain.url(), "--dry-run").out()).contains("Would apply");
    assertThat(copy.query("SELECT to_regnamespace('hubcap_redo'), to_regclass('redo_job')"))
        .containsExactly("null|null");
    CompletableFuture<Outcome> rival = CompletableFuture.supplyAsync(() -> redo(job));
    assertThat(redo(job).out() + rival.join().out())
        .containsOnlyOnce("Applied")
        .containsOnlyOnce("Nothing is new");

    s1.execute(
        "DELETE FROM redo_job; INSERT INTO redo_job VALUES (2, 'again'); INSERT INTO redo_bag VALUES (2)");
    long later = nextScn(cluster);
    mine(cluster, "--redo", "--apply", plain.url()).failed(2, "--operation 'DDL'", "--job");
    mine(
            cluster,
            "--redo",
            "--apply",
            plain.url(),
            "--operation",
            "ddl,insert,update",
            "--since",
            later)
        .failed(2, "would leave out SCN");
    Outcome second = redo(job);

    assertThat(second.out() + second.err())
        .contains("2 changes in 1 transaction", "hubcap_redo.mismatch")
        .doesNotContain(copy.server().password());
    assertThat(copy.rows("redo_job")).containsExactly("(1,a)", "(2,again)");
    assertThat(copy.rows("redo_bag")).containsExactly("(1)", "(1)", "(2)");
    assertThat(copy.query("SELECT found FROM hubcap_redo.mismatch")).containsExactly("{2,b}");
    copy.execute("UPDATE hubcap_redo.place SET journal = 'another'");
    mine(cluster, "--redo", "--apply", plain.url()).failed(1, "follows deployment");
    mine(cluster, "--redo", "--apply", plain.url().replace(copy.database(), hub.database()))
        .failed(2, "is a node of deployment");
  }

  @Test
  void aFilterThatWouldLoseOrDoubleRowsIsRefused() {
    String tables =
        "CREATE TABLE redo_tree (n int) PARTITION BY LIST (n); CREATE TABLE redo_leaf PARTITION OF redo_tree DEFAULT; CREATE TABLE redo_cents (n int)";
    hub.execute(tables);
    copy.execute(tables);
    long rows = nextScn(cluster);
    hub.execute("INSERT INTO redo_tree VALUES (1); INSERT INTO redo_cents VALUES (1)");
    long conversion = nextScn(cluster);
    hub.execute("ALTER TABLE redo_cents ALTER n TYPE bigint USING n * 100");
    cluster.settle();

    String lacking = "table public.redo_tree without its partition public.redo_leaf";
    mine(cluster, "--redo", "--since", since, "--table", "redo_tree").failed(2, lacking);
    Outcome parent = mine(cluster, "--redo", "--since", rows, "--table", "redo_tree");
    assertThat(parent.err()).contains("A partition goes by its own name");
    psql(copy, parent.out()).failed(3, lacking);
    mine(cluster, "--redo", "--since", rows, "--apply", plain.url(), "--table", "redo_tree")
        .failed(1, lacking);
    mine(cluster, "--redo", "--since", rows, "--apply", plain.url(), "--operation", "insert")
        .failed(2, "would be there twice", "--skip " + conversion);
    mine(cluster, "--redo", "--since", 20260301, "--apply", plain.url())
        .failed(1, "before SCN 20260301");

    mine(cluster, "--redo", "--since", rows, "--apply", plain.url(), "--table", "redo_*")
        .succeeded();
    assertThat(copy.rows("redo_tree")).containsExactly("(1)");
    assertThat(copy.rows("redo_cents")).containsExactly("(100)");
  }

  @Test
  void aRefusedTransactionStopsScriptAndJobJustBeforeIt() {
    hub.execute("CREATE TABLE redo_stop (id int PRIMARY KEY, n numeric(5,2))");
    long rows = nextScn(cluster);
    hub.execute(
        "INSERT INTO redo_stop VALUES (1, 1)",
        "INSERT INTO redo_stop VALUES (2, 2), (3, 30)",
        "INSERT INTO redo_stop VALUES (4, 4)");
    cluster.settle();
    String script = mine(cluster, "--redo", "--since", rows).succeeded().out();

    psql(copy, script).failed(3, "has no plain table");
    copy.execute("CREATE TABLE redo_stop (id int PRIMARY KEY, n numeric(5,1) CHECK (n < 10))");
    psql(copy, script).failed(3, "needs a column n of type numeric(5,2)");
    copy.execute("ALTER TABLE redo_stop ALTER n TYPE numeric");
    psql(copy, script, "-v", "ON_ERROR_ROLLBACK=on").failed(3, "redo_stop_n_check");
    assertThat(copy.rows("redo_stop")).containsExactly("(1,1.00)");

    copy.execute("TRUNCATE redo_stop");
    mine(cluster, "--redo", "--since", rows, "--apply", plain.url())
        .failed(1, "redo_stop_n_check", "--skip " + (rows + 1));
    assertThat(copy.rows("redo_stop")).containsExactly("(1,1.00)");
    mine(cluster, "--redo", "--apply", plain.url(), "--skip", rows + 1).succeeded();
    assertThat(copy.rows("redo_stop")).containsExactly("(1,1.00)", "(4,4.00)");
  }

  @Test
  void aKilledJobLosesAndRepeatsNothing() throws SQLException {
    hub.execute("CREATE TABLE redo_first (n int); CREATE TABLE redo_second (n int)");
    redo("--apply", plain.url());
    hub.execute(
        "INSERT INTO redo_first SELECT generate_series(1, 50); INSERT INTO redo_second VALUES (1)");
    cluster.settle();

    try (Connection blocker = copy.connect()) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("LOCK redo_second");
      HubcapProcess job = cluster.spawn("mine", "--redo", "--apply", plain.url());
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  copy.number(
                          "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'redo_second'::regclass")
                      > 0);
      job.kill();
    }

    assertThat(redo("--apply", plain.url(), "--json").json().path("changes").asLong())
        .isEqualTo(51);
    assertThat(copy.digest("redo_first")).isEqualTo(hub.digest("redo_first"));
  }

  private Outcome redo(Object... more) {
    cluster.settle();
    Object[] arguments =
        Stream.concat(Stream.of("--redo", "--since", since), Stream.of(more)).toArray();
    return mine(cluster, arguments).succeeded();
  }

  private void assertSame(String schema) {
    assertThat(SchemaContents.of(copy, schema))
        .containsExactlyInAnyOrderElementsOf(SchemaContents.of(hub, schema));
  }
}
