package dev.hubcap.it;

import static dev.hubcap.it.harness.ClientPrograms.finish;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.ClientPrograms;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.ObjectScripts;
import dev.hubcap.it.harness.Servers;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.database.postgresql.PostgreSQLConfigurationExtension;
import org.junit.jupiter.api.Test;

/**
 * Real tools against a spoke, judged by pg_dump. All nodes run 14, since pg_dump must be as new as
 * the server and prints each version in its own way.
 */
class MigrationsIT {
  @Test
  void flywayAndPgbenchLeaveEveryNodeWithTheSameDump() throws Exception {
    ClientPrograms.assumeInstalled("pgbench");
    ClientPrograms.assumeInstalled("pg_dump");
    try (Cluster cluster =
        new Cluster().node("hub", Servers.shared(14)).node("s1", Servers.shared(14))) {
      Node s1 = cluster.get("s1");
      ObjectScripts.createRoles(cluster);
      ObjectScripts.run(cluster.get("hub"), "create");
      cluster.start();

      ObjectScripts.run(s1, "alter");
      assertThat(flyway(s1).migrate().migrationsExecuted).isEqualTo(8);
      finish(ClientPrograms.start("pgbench", s1, "-i", "--foreign-keys", "-q"));
      cluster.settle();
      // One node has had all of it through apply, and the other gets it as a first copy.
      cluster.node("s2", Servers.shared(14)).hubcap("init").succeeded();

      cluster.assertEqualTo(
          s1,
          "customer",
          "orders",
          "audit.log",
          "reporting.revenue",
          "flyway_schema_history",
          "pgbench_accounts",
          "pgbench_branches",
          "pgbench_tellers");
      assertThat(s1.number("SELECT count(*) FROM pgbench_accounts")).isEqualTo(100_000);
      List<String> expected = dump(s1);
      assertThat(String.join("\n", expected))
          .contains("CREATE POLICY settled", "CREATE VIEW kinds.noises");
      for (Node node : cluster.nodes()) {
        assertThat(dump(node))
            .as("the dump of %s", node)
            .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(flyway(node).migrate().migrationsExecuted).isZero();
      }
    }
  }

  /** The library sends no telemetry: that is in the command-line product. */
  private static Flyway flyway(Node node) {
    FluentConfiguration configuration =
        Flyway.configure()
            .dataSource(node.url(), EmbeddedDatabase.USER, node.server().password())
            .locations("classpath:migrations");
    // That lock would hold a transaction open, for which CREATE INDEX CONCURRENTLY waits.
    configuration
        .getConfigurationExtension(PostgreSQLConfigurationExtension.class)
        .setTransactionalLock(false);
    return configuration.load();
  }

  /** Statement by statement, without Hubcap's own objects and the start of this node's lane. */
  private static List<String> dump(Node node) throws IOException, InterruptedException {
    String dump =
        finish(
            ClientPrograms.start(
                "pg_dump", node, "--schema-only", "--exclude-schema=hubcap", "--no-publications"));
    return Arrays.stream(
            dump.replaceAll("(?m)^(--|\\\\(un)?restrict| +START WITH ).*\n", "").split("\n\n+"))
        .filter(statement -> !statement.contains("EVENT TRIGGER hubcap_"))
        .toList();
  }
}
