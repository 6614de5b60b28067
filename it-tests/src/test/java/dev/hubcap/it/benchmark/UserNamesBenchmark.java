package dev.hubcap.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code replicate.record-user} adds to a statement, against a table without it. */
class UserNamesBenchmark {
  private static final int STATEMENTS = 50_000;
  private static final int RUNS = 5;
  private static final String POSITION = "SELECT pg_current_wal_insert_lsn() - '0/0'";

  @Test
  void measure() {
    Figures figures = new Figures();
    try (Cluster cluster =
        new Cluster()
            .node("hub", Servers.shared(Servers.NEWEST))
            .node("s1", Servers.shared(Servers.NEWEST))) {
      Node hub = cluster.get("hub");
      hub.execute(
          "CREATE TABLE named (id int PRIMARY KEY); CREATE TABLE plain (id int PRIMARY KEY)");
      cluster.settings("replicate: { record-user: [public.named] }\n").start();
      for (int run = 0; run < RUNS; run++) {
        for (String table : List.of("named", "plain")) {
          long position = hub.number(POSITION);
          long start = System.nanoTime();
          hub.execute(
              "DO $$BEGIN FOR n IN 1 .. %d LOOP INSERT INTO %s VALUES (%d + n); END LOOP; END$$"
                  .formatted(STATEMENTS, table, run * STATEMENTS));
          figures.add(
              "insert into " + table + ", µs",
              Contender.HUBCAP,
              (System.nanoTime() - start) / 1e3 / STATEMENTS);
          figures.add(
              "insert into " + table + ", bytes of WAL",
              Contender.HUBCAP,
              (double) (hub.number(POSITION) - position) / STATEMENTS);
          cluster.settle();
        }
      }
      assertThat(cluster.get("s1").number("SELECT count(*) FROM named"))
          .isEqualTo(RUNS * STATEMENTS);
    }
    System.out.println(figures.table());
  }
}
