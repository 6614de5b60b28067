package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.schemas.Topics;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The journal names who wrote to the tables in {@code replicate.record-user}, and who ran DDL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UserNamesIT {
  private static final String SETTINGS =
      "replicate: { record-user: [\"public.pay*\", \"sales.*\"] }\n";
  private static final String TRIGGERS =
      "SELECT count(*) FROM pg_trigger WHERE tgname = 'hubcap_user'";

  private final Cluster cluster =
      new Cluster().node("hub", Servers.shared(18)).node("s1", Servers.shared(14));
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final String ann = "Ann O'" + cluster.name();
  private final String asAnn = "SET SESSION AUTHORIZATION \"" + ann + "\"";

  @BeforeAll
  void start() {
    cluster
        .nodes()
        .forEach(
            node ->
                node.execute(
                    "CREATE ROLE \"" + ann + "\" IN ROLE pg_read_all_data, pg_write_all_data"));
    hub.execute(
        "CREATE SCHEMA sales; CREATE TABLE payslip (id int PRIMARY KEY); CREATE TABLE pay (id int PRIMARY KEY, n int); CREATE TABLE plain (id int PRIMARY KEY)",
        "CREATE TABLE payments (id int PRIMARY KEY) PARTITION BY RANGE (id)");
    cluster
        .settings(SETTINGS)
        .settings(
            "s1",
            "receive: [{ table: public.payslip, rename-table: slip }, { table: \"sales.*\", rename-schema: hq }]")
        .start();
  }

  @AfterAll
  void stop() {
    cluster.close();
  }

  @Test
  void chosenTablesNameTheLoginOnEveryNode() {
    assertThat(
            usersOf(
                () -> {
                  s1.execute(
                      asAnn,
                      "INSERT INTO pay VALUES (1, 0)",
                      "INSERT INTO plain VALUES (1)",
                      "UPDATE pay SET n = 1 WHERE false");
                  cluster.settle();
                  hub.execute(asAnn, "SET ROLE pg_write_all_data", "DELETE FROM pay");
                  hub.execute(
                      "SET session_replication_role = replica",
                      asAnn,
                      "BEGIN; SAVEPOINT a; INSERT INTO pay VALUES (2); ROLLBACK TO a; INSERT INTO pay VALUES (3); COMMIT");
                }))
        .containsExactly("s1 " + ann, "s1 null", "hub " + ann, "hub " + ann);
  }

  @Test
  void newPartitionsAndRenamedTablesAreCoveredAndDdlAlwaysIs() {
    String admin = hub.query("SELECT session_user").get(0);
    assertThat(
            usersOf(
                () -> {
                  hub.execute(
                      "CREATE TABLE low PARTITION OF payments DEFAULT",
                      "CREATE TABLE sales.visit (id int PRIMARY KEY)",
                      "CREATE INDEX ON plain (id)");
                  cluster.settle();
                  s1.execute(
                      asAnn,
                      "INSERT INTO payments VALUES (1)",
                      "INSERT INTO low VALUES (2)",
                      "INSERT INTO slip VALUES (1)",
                      "INSERT INTO hq.visit VALUES (1)");
                }))
        .containsExactly(
            "hub " + admin,
            "hub " + admin,
            "hub " + admin,
            "s1 " + ann,
            "s1 " + ann,
            "s1 " + ann,
            "s1 " + ann);
  }

  @Test
  void theNameCannotBeHiddenOrForged() {
    assertThatThrownBy(() -> s1.execute(asAnn, "SELECT hubcap.emit('user', 'bo')"))
        .hasMessageContaining("permission denied");
    s1.execute("DROP TRIGGER hubcap_user ON pay", "ALTER TABLE pay DISABLE TRIGGER ALL");

    assertThat(usersOf(() -> s1.execute(asAnn, "INSERT INTO pay VALUES (10)")))
        .containsExactly("s1 " + ann);
    assertThat(
            hub.query(
                "SELECT actor FROM hubcap.claim_table('public.pay', 2, '{}') WHERE actor IS NOT NULL"))
        .as("apply stays on its quick path")
        .isEmpty();
  }

  @Test
  void serializableWritersOfDifferentRowsDoNotConflict() throws Exception {
    hub.execute("VACUUM ANALYZE hubcap.outbox");
    try (Connection first = hub.connect();
        Connection second = hub.connect();
        Statement one = first.createStatement();
        Statement other = second.createStatement()) {
      one.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO pay VALUES (20)");
      other.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO pay VALUES (21)");
      one.execute("INSERT INTO pay VALUES (22); COMMIT");
      other.execute("INSERT INTO pay VALUES (23); COMMIT");
    }

    assertThat(hub.number("SELECT count(*) FROM pay WHERE id >= 20")).isEqualTo(4);
  }

  @Test
  void initFollowsTheSetting() {
    cluster.settings("").hubcap("init").succeeded();
    assertThat(hub.number(TRIGGERS) + s1.number(TRIGGERS)).isZero();

    cluster.settings(SETTINGS).hubcap("init").succeeded();
    assertThat(s1.number(TRIGGERS)).isPositive().isEqualTo(hub.number(TRIGGERS));
    cluster.hubcap("verify").succeeded();
  }

  /** The origin and user of each transaction that the journal gains. */
  private List<String> usersOf(Runnable writing) {
    String journal = new Topics(cluster.name()).journal();
    cluster.settle();
    try (TopicReader reader = new TopicReader(cluster.deployment())) {
      long start = reader.endOf(journal);
      writing.run();
      cluster.settle();
      List<String> users = new ArrayList<>();
      reader.forEachRouted(
          journal,
          start,
          record ->
              record
                  .chunks()
                  .forEach(
                      routed -> users.add(record.origin() + " " + routed.chunk().commit().user())));
      return users;
    }
  }
}
