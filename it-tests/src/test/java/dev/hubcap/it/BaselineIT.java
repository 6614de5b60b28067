package dev.hubcap.it;

import static dev.hubcap.it.harness.Replays.mine;
import static dev.hubcap.it.harness.Replays.psql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Load;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.ObjectScripts;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Replays;
import dev.hubcap.it.harness.Replays.Plain;
import dev.hubcap.it.harness.SchemaContents;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.SqlCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** {@code archive --baseline} of tables that are older than the journal, and redo from it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BaselineIT {
  private static final SqlCase PARTITIONS = SqlCase.named("partitions");

  private static Cluster cluster;
  private static Node hub;

  private final Path dir = Servers.newDirectory("archive");

  @BeforeAll
  static void start() {
    cluster = new Cluster().node("hub", Servers.shared(18)).node("s1", Servers.shared(16));
    hub = cluster.get("hub");
    ObjectScripts.createRoles(cluster);
    ObjectScripts.run(hub, "create");
    PARTITIONS.runOn(hub);
    hub.execute(
        Load.tables("load"),
        "CREATE TABLE hot (id int PRIMARY KEY, writer text, n int); INSERT INTO hot SELECT generate_series(1, 9), 'none', 0",
        "CREATE TABLE note (id int PRIMARY KEY, hot int REFERENCES hot); INSERT INTO note VALUES (1, 1), (2, 2)");
    cluster.settings("replicate: { record-user: [public.note], ddl-from: [hub] }").start();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Order(1) // While the journal is empty.
  void aBaselineAloneRebuildsEveryDefinitionOrFillsSomeTables() {
    baseline();

    try (Plain whole = new Plain(18);
        Plain part = new Plain(14)) {
      psql(whole.node(), mine(cluster, "--dir", dir, "--redo").succeeded().out()).succeeded();
      assertSame(whole.node(), PARTITIONS.schema(), "public");
      assertThat(Replays.objects(whole.node()))
          .containsExactlyInAnyOrderElementsOf(Replays.objects(hub));
      mine(cluster, "--dir", dir, "--redo", "--apply", whole.url())
          .failed(1, "has rows already", "Nothing has been applied");

      mine(cluster, "--dir", dir, "--redo", "--apply", part.url(), "--table", "event")
          .failed(1, "without its partition");
      part.node().execute("CREATE TABLE load_bag (writer int, n bigint, loaded timestamptz)");
      mine(
              cluster,
              "--dir",
              dir,
              "--redo",
              "--apply",
              part.url(),
              "--table",
              "note",
              "--table",
              "load_bag")
          .succeeded();
      assertThat(part.node().rows("note")).containsExactly("(1,1)", "(2,2)");
      assertThat(part.node().query("SELECT to_regclass('hot')")).containsExactly("null");
    }
  }

  @Test
  void baselinesTakenAmidWritesAndConflictsLeadToTheAgreedTables() throws IOException {
    AtomicBoolean stopping = new AtomicBoolean();
    List<CompletableFuture<Void>> rivals =
        cluster.nodes().stream()
            .map(
                node ->
                    CompletableFuture.runAsync(
                        () -> clash(node, stopping), work -> new Thread(work).start()))
            .toList();
    try (Plain first = new Plain(16);
        Plain second = new Plain(18)) {
      try (Load load = Load.start("load", cluster.nodes())) {
        for (Plain copy : List.of(first, second)) {
          long scn = baseline();
          mine(cluster, "--dir", dir, "--redo", "--until", scn, "--apply", copy.url()).succeeded();
          assertThat(load.tornWriters(copy.node())).isZero();
          load.awaitCommits(3);
        }
      } finally {
        stopping.set(true);
        rivals.forEach(CompletableFuture::join);
      }
      cluster.settle();
      assertThat(cluster.hubcap("conflicts", "--json").json()).isNotEmpty();
      Path newest =
          Path.of(cluster.hubcap("archive", "--dir", dir.toString()).succeeded().out().strip());
      Path shipped = Servers.newDirectory("shipped");
      Files.copy(newest, shipped.resolve(newest.getFileName()));
      mine(cluster, "--dir", shipped, "--redo", "--apply", first.url())
          .failed(1, "this history lacks SCN");

      for (Plain copy : List.of(first, second)) {
        // Each change found its row as it expected, so the baseline was exactly that of its SCN.
        assertThat(
                mine(cluster, "--dir", dir, "--redo", "--apply", copy.url(), "--json")
                    .succeeded()
                    .json()
                    .path("mismatches")
                    .asInt(-1))
            .isZero();
        assertSame(copy.node(), "public");
      }
    }
  }

  @Test
  void driftAndRepairsEndAsTheNodesDo() {
    baseline();
    Node s1 = cluster.get("s1");
    s1.executeLocally(
        "UPDATE hot SET writer = 'drift' WHERE id = 8; INSERT INTO hot VALUES (20, 'only here', 0)");
    s1.execute("UPDATE hot SET n = -1 WHERE id IN (8, 20)");
    hub.executeLocally(
        "UPDATE hot SET writer = 'local' WHERE id = 9; DELETE FROM note WHERE id = 2");
    cluster.settle();
    cluster.hubcap("verify", "--repair", "--table", "hot", "--table", "note").succeeded();
    cluster.hubcap("archive", "--dir", dir.toString()).succeeded();

    try (Plain copy = new Plain(18)) {
      assertThat(
              psql(copy.node(), mine(cluster, "--dir", dir, "--redo").succeeded().out())
                  .succeeded()
                  .out())
          .contains("did not find a row of public.hot as it expected");
      assertSame(copy.node(), "public");
    }
  }

  @Test
  void rowsThatALaggingSpokeWroteBeforeEarlierDdlFitAsOnTheNodes() {
    hub.execute(
        "CREATE SCHEMA late; CREATE TABLE late.t (id int PRIMARY KEY, a text, old text); CREATE TABLE late.again (id int)",
        "CREATE TABLE late.cents (id int PRIMARY KEY, n int)",
        "INSERT INTO late.t VALUES (1, 'a', 'o'); INSERT INTO late.cents VALUES (1, 5)");
    cluster.settle();
    long scn;
    cluster.hubcap("pause", "propagation", "s1").succeeded();
    try {
      cluster
          .get("s1")
          .execute(
              "INSERT INTO late.t VALUES (2, 'late', 'o'); UPDATE late.t SET a = 'x'; INSERT INTO late.again VALUES (1)",
              "UPDATE late.cents SET n = 6");
      hub.execute(
          "ALTER TABLE late.t RENAME a TO b; ALTER TABLE late.t RENAME TO u",
          "ALTER TABLE late.u DROP old, ADD fresh int DEFAULT 7; ALTER TABLE late.u ALTER fresh SET DEFAULT 8",
          "DROP TABLE late.again; CREATE TABLE late.again (id int)",
          "ALTER TABLE late.cents ALTER n TYPE bigint USING n * 100");
      scn = baseline();
    } finally {
      cluster.hubcap("resume", "propagation", "s1").succeeded();
    }
    cluster.hubcap("wait");
    discardWhatIsParked();
    cluster.settle();
    cluster.hubcap("archive", "--dir", dir.toString()).succeeded();

    try (Plain whole = new Plain(18);
        Plain part = new Plain(18)) {
      // The job must remember the baseline's past from one run to the next.
      mine(cluster, "--dir", dir, "--redo", "--until", scn, "--apply", whole.url()).succeeded();
      mine(cluster, "--dir", dir, "--redo", "--apply", whole.url()).succeeded();
      assertThat(whole.node().rows("late.u")).containsExactly("(1,x,7)", "(2,x,7)");
      assertThat(whole.node().query("SELECT count(*) FROM hubcap_redo.mismatch"))
          .as("the row that the conversion overtook")
          .containsExactly("1");
      assertSame(whole.node(), "late");

      psql(part.node(), mine(cluster, "--dir", dir, "--redo", "--table", "u").succeeded().out())
          .succeeded();
      assertThat(part.node().rows("late.u")).isEqualTo(hub.rows("late.u"));
    }
  }

  @Test
  void noBaselineHoldsATransactionThatTheHubGoesOnToPark() throws SQLException {
    hub.execute("CREATE TABLE mail (id int PRIMARY KEY, address text UNIQUE)");
    cluster.settle();
    hub.executeLocally("INSERT INTO mail VALUES (1, 'same')");
    CompletableFuture<Outcome> archive;
    try (Connection holdsApply = hub.connect();
        Connection holdsSnapshot = hub.connect()) {
      holdsApply.setAutoCommit(false);
      holdsApply.createStatement().execute("LOCK mail IN SHARE MODE");
      holdsSnapshot.setAutoCommit(false);
      holdsSnapshot.createStatement().execute("LOCK note");
      archive =
          CompletableFuture.supplyAsync(
              () -> cluster.hubcap("archive", "--dir", dir.toString(), "--baseline"));
      awaitWaitingFor("note");
      cluster.get("s1").execute("INSERT INTO mail VALUES (2, 'same')");
      awaitWaitingFor("mail");
      holdsSnapshot.rollback();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> Files.isDirectory(dir.resolve("baselines")));
    }

    archive.join().failed(1, "parked transactions");
    assertThat(dir.resolve("baselines")).isEmptyDirectory();
    discardWhatIsParked();
    hub.execute("DROP TABLE mail");
    cluster.settle();
  }

  private static void discardWhatIsParked() {
    JsonNode parked = cluster.hubcap("errors", "list", "--json").json();
    assertThat(parked).isNotEmpty();
    parked.forEach(
        entry -> cluster.hubcap("errors", "discard", entry.get("id").asText()).succeeded());
  }

  private static void awaitWaitingFor(String table) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                hub.number(
                        "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '%s'::regclass"
                            .formatted(table))
                    > 0);
  }

  @Test
  void aDamagedBaselineIsNamedAndAHalfWrittenOneIsNone() throws IOException {
    Path half =
        Files.writeString(
            Files.createDirectories(dir.resolve("baselines")).resolve(".partial"),
            "left by a kill");
    Path file =
        Path.of(
            cluster
                .hubcap("archive", "--dir", dir.toString(), "--baseline")
                .succeeded()
                .out()
                .lines()
                .filter(line -> line.contains("baseline-"))
                .findFirst()
                .orElseThrow());
    assertThat(half).doesNotExist();
    byte[] whole = Files.readAllBytes(file);
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;

    for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length - 16))) {
      Files.write(file, damaged);
      assertThat(mine(cluster, "--dir", dir, "--redo").failed(1, file.toString(), "damaged").out())
          .isEmpty();
    }
  }

  /** It is here for this deployment's settings. */
  @Test
  void anUndoRunsWhereTheUserIsRecordedAndDdlIsNotAllowed() {
    long mistake = Replays.nextScn(cluster);
    hub.execute("DELETE FROM note WHERE id = 1");
    cluster.settle();

    psql(cluster.get("s1"), mine(cluster, "--undo", "--scn", mistake).succeeded().out())
        .succeeded();

    cluster.settle();
    assertThat(hub.rows("note")).contains("(1,1)");
  }

  /** Returns its SCN. */
  private long baseline() {
    String line =
        cluster
            .hubcap("archive", "--dir", dir.toString(), "--baseline")
            .succeeded()
            .err()
            .lines()
            .filter(said -> said.startsWith("The baseline"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.replaceAll(".* SCN |\\.$", ""));
  }

  private static void clash(Node node, AtomicBoolean stopping) {
    while (!stopping.get()) {
      node.execute(
          "UPDATE hot SET writer = '%s', n = n + 1 WHERE id = (SELECT 1 + floor(random() * 7))"
              .formatted(node.name()));
    }
  }

  private static void assertSame(Node copy, String... schemas) {
    for (String schema : schemas) {
      assertThat(SchemaContents.of(copy, schema))
          .containsExactlyInAnyOrderElementsOf(SchemaContents.of(hub, schema));
    }
  }
}
