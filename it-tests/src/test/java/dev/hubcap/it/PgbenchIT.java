package dev.hubcap.it;

import static dev.hubcap.it.harness.ClientPrograms.finish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.it.harness.ClientPrograms;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** pgbench at scale 1 on all three nodes at once: every transaction updates the one branch row. */
class PgbenchIT {
  private static final int CLIENTS = 2;
  private static final int TRANSACTIONS_PER_CLIENT = 1500;
  private static final int WRITES_PER_TRANSACTION = 3;

  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");

  @Test
  void balancesAddUpAndNoClientIsAborted() throws Exception {
    ClientPrograms.assumeInstalled("pgbench");
    finish(pgbench(hub, "-i", "-I", "dtgp", "-s", "1", "-q"));
    cluster.settle();
    cluster
        .settings(
            """
        conflicts:
          - { table: public.pgbench_accounts, additive: [abalance] }
          - { table: public.pgbench_tellers, additive: [tbalance] }
          - { table: public.pgbench_branches, additive: [bbalance] }
        """)
        .hubcap("init")
        .succeeded();
    long hubOffset = hub.number("SELECT resume_offset FROM hubcap.progress");

    List<Process> loads = new ArrayList<>();
    for (Node node : cluster.nodes()) {
      loads.add(pgbench(node, "-n", "-c", "" + CLIENTS, "-t", "" + TRANSACTIONS_PER_CLIENT));
    }
    // Remote history rows always arrive, so the branch row adds up only if remote deltas do too.
    long appliedBefore = hub.number("SELECT applied_rows FROM hubcap.progress");
    AtomicBoolean remoteShowedUnderLoad = new AtomicBoolean();
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(100))
        .until(
            () -> {
              boolean showed =
                  hub.number(
                          "SELECT count(*) FROM pgbench_branches, hubcap.progress WHERE bbalance = (SELECT sum(delta) FROM pgbench_history) AND applied_rows > "
                              + (appliedBefore + 100))
                      > 0;
              if (loads.get(0).isAlive() && showed) {
                remoteShowedUnderLoad.set(true);
              }
              return loads.stream().noneMatch(Process::isAlive);
            });
    for (Process load : loads) {
      assertThat(finish(load))
          .contains("actually processed: %1$d/%1$d".formatted(CLIENTS * TRANSACTIONS_PER_CLIENT))
          .doesNotContain("aborted", "deadlock");
    }

    cluster.assertEqualTo(
        hub, "pgbench_accounts", "pgbench_tellers", "pgbench_branches", "pgbench_history");
    assertThat(hub.number("SELECT count(*) FROM pgbench_history"))
        .isEqualTo(3L * CLIENTS * TRANSACTIONS_PER_CLIENT);
    long total = hub.number("SELECT sum(delta) FROM pgbench_history");
    assertThat(hub.number("SELECT sum(abalance) FROM pgbench_accounts")).isEqualTo(total);
    assertThat(hub.number("SELECT sum(tbalance) FROM pgbench_tellers")).isEqualTo(total);
    assertThat(hub.number("SELECT sum(bbalance) FROM pgbench_branches")).isEqualTo(total);
    assertThat(remoteShowedUnderLoad).isTrue();
    long writes = (long) CLIENTS * TRANSACTIONS_PER_CLIENT * WRITES_PER_TRANSACTION;
    assertThat(correctionsToHubSince(hubOffset))
        .isPositive()
        .isLessThanOrEqualTo(writes + writes / 10);
    assertThat(cluster.hubcap("conflicts", "--table", "public.pgbench_branches", "--json").out())
        .contains("additive")
        .doesNotContain("\"drift\"");

    hub.execute("DROP TABLE pgbench_accounts, pgbench_tellers, pgbench_branches, pgbench_history");
    cluster.settings("").hubcap("init").succeeded();
    cluster.settle();
  }

  private long correctionsToHubSince(long offset) {
    ChangeReader reader = new ChangeReader();
    try (TopicReader topics = new TopicReader(cluster.deployment())) {
      return topics
          .routed(new Topics(cluster.name()).apply("hub"), offset, Integer.MAX_VALUE)
          .stream()
          .flatMap(read -> read.value().chunks().stream())
          .flatMap(routed -> reader.read(routed.chunk()).stream())
          .filter(Change.Correction.class::isInstance)
          .count();
    }
  }

  private static Process pgbench(Node node, String... arguments) throws IOException {
    return ClientPrograms.start("pgbench", node, arguments);
  }
}
