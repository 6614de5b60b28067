package dev.hubcap.it.benchmark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.ClientPrograms;
import dev.hubcap.it.harness.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What is measured of a contender. Each workload returns its figure. */
final class Workloads {
  static final int BULK_ROWS = 200_000;

  private static final int PGBENCH_TRANSACTIONS = 20_000;
  private static final int SOURCE_SECONDS = 6;
  private static final int WIDE_ROWS = 20_000;
  private static final int ROWS_PER_TRANSACTION = 1_000;
  private static final int LATENCY_PROBES = 1_000;
  private static final long PROBE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final String[] PGBENCH_TABLES = {
    "pgbench_accounts", "pgbench_tellers", "pgbench_branches", "pgbench_history"
  };

  /** When each signal is first seen. It looks in the server, since a client would take a core. */
  private static final String WATCH =
      """
      CREATE FUNCTION watch(first bigint, count int) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
      BEGIN
        FOR wanted IN 0 .. count - 1 LOOP
          WHILE (SELECT coalesce(max(id), -1) FROM signal) < first + wanted LOOP
            ASSERT clock_timestamp() < now() + interval '5 minutes', 'A signal does not arrive.';
            PERFORM pg_sleep(0.001);
          END LOOP;
          RETURN NEXT extract(epoch FROM clock_timestamp()) * 1e6;
        END LOOP;
      END $$
      """;

  private final Contender contender;
  private final List<Node> nodes;
  private final Node s1;
  private long nextId;
  private final Set<String> unchecked = new TreeSet<>();

  Workloads(Contender contender) {
    this.contender = contender;
    this.nodes = contender.cluster.nodes();
    this.s1 = contender.s1;
  }

  static void prepare(Node node) {
    runPgbench(node, "-i", "-I", "dtGp", "-s", "10");
    node.execute(
        "ALTER TABLE pgbench_history ADD id uuid PRIMARY KEY DEFAULT gen_random_uuid()",
        "CREATE TABLE bulk (id bigint PRIMARY KEY, n int, pad text, at timestamptz)",
        "CREATE TABLE signal (id bigint PRIMARY KEY)",
        "CREATE TABLE wide AS SELECT id, 0 AS n, %s FROM generate_series(1, %d) id"
            .formatted(
                IntStream.range(0, 40)
                    .mapToObj(column -> "md5((id + %1$d)::text) AS c%1$d".formatted(column))
                    .collect(joining(", ")),
                WIDE_ROWS),
        "ALTER TABLE wide ADD PRIMARY KEY (id)",
        WATCH,
        "VACUUM ANALYZE");
  }

  /** Fails unless the nodes are equal in every table that was written since the last check. */
  void checkData() {
    for (String table : unchecked) {
      assertThat(nodes.parallelStream().map(node -> node.digest(table)).distinct())
          .as("%s under %s", table, contender.name)
          .hasSize(1);
    }
    unchecked.clear();
  }

  /** Rows a second. */
  double bulk(int rows) {
    long first = nextId;
    nextId += rows;
    return rows
        / drain(
            List.of(s1),
            () ->
                s1.execute(
                    LongStream.iterate(
                            first, id -> id < first + rows, id -> id + ROWS_PER_TRANSACTION)
                        .mapToObj(
                            id ->
                                "INSERT INTO bulk SELECT g, g %% 1000, rpad(md5(g::text), 100, md5(g::text)), now() FROM generate_series(%d, %d) g"
                                    .formatted(id, id + ROWS_PER_TRANSACTION - 1))
                        .toArray(String[]::new)),
            "bulk");
  }

  /** Transactions a second. */
  double pgbench() {
    return PGBENCH_TRANSACTIONS
        / drain(List.of(s1), () -> transact(s1, PGBENCH_TRANSACTIONS), PGBENCH_TABLES);
  }

  /** Rows a second, each of 1.3 KB with one small column changed. */
  double wideUpdates() {
    return WIDE_ROWS
        / drain(
            List.of(s1),
            () ->
                s1.execute(
                    IntStream.range(0, WIDE_ROWS / 100)
                        .mapToObj(
                            part ->
                                "UPDATE wide SET n = n + 1 WHERE id > %d AND id <= %d"
                                    .formatted(part * 100, part * 100 + 100))
                        .toArray(String[]::new)),
            "wide");
  }

  /** Transactions a second. It goes last, since it leaves the mesh's nodes unequal. */
  double allWriting() {
    int each = 6_000;
    return 3
        * each
        / drain(
            nodes,
            () -> nodes.forEach(node -> transact(node, each)),
            // The peers let updates of one row cross, so only their inserts are sure to be equal.
            contender.converges() ? PGBENCH_TABLES : new String[] {"pgbench_history"});
  }

  /**
   * pgbench's transactions a second on s1. Falling behind would help, so catching up counts too.
   */
  double sourceThroughput() {
    CpuUse before = CpuUse.now();
    Matcher done =
        Pattern.compile("actually processed: (\\d+)")
            .matcher(runPgbench(s1, "-n", "-c", "4", "-T", "" + SOURCE_SECONDS));
    long end = System.nanoTime();
    awaitEverywhere(mark(List.of(s1)));
    double behind = (System.nanoTime() - end) / 1e9;
    assertThat(done.find()).isTrue();
    CpuUse.now().printSince(before);
    contender.settle();
    unchecked.addAll(List.of(PGBENCH_TABLES));
    return Long.parseLong(done.group(1)) / (SOURCE_SECONDS + behind);
  }

  /** Milliseconds from a commit on s1 until s2 shows it, at 100 transactions a second, in order. */
  double[] latencies() throws SQLException {
    long first = nextId;
    nextId += LATENCY_PROBES;
    long[] committed = new long[LATENCY_PROBES];
    CpuUse before = CpuUse.now();
    List<String> seen;
    try (Connection connection = s1.connect()) {
      CompletableFuture<List<String>> watching =
          CompletableFuture.supplyAsync(
              () ->
                  contender.s2.query(
                      "SELECT * FROM watch(%d, %d)".formatted(first, LATENCY_PROBES)));
      while (contender.s2.number(
              "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
          == 0) {
        assertThat(watching).isNotDone();
      }
      probe(connection, first, committed);
      seen = watching.join();
    }
    unchecked.add("signal");
    CpuUse.now().printSince(before);
    return IntStream.range(0, LATENCY_PROBES)
        .mapToDouble(probe -> (Long.parseLong(seen.get(probe)) - committed[probe]) / 1e3)
        .sorted()
        .toArray();
  }

  private static void probe(Connection connection, long first, long[] committed)
      throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO signal VALUES (?)")) {
      long start = System.nanoTime();
      for (int probe = 0; probe < committed.length; probe++) {
        LockSupport.parkNanos(start + probe * PROBE_INTERVAL_NANOS - System.nanoTime());
        insert.setLong(1, first + probe);
        insert.execute();
        committed[probe] = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
      }
    }
  }

  /**
   * The backlog gathers while the writers' WAL senders are suspended. Returns the seconds until
   * every node has it.
   */
  private double drain(List<Node> writers, Runnable writing, String... tables) {
    List<String> senders =
        writers.stream()
            .flatMap(node -> node.query("SELECT pid FROM pg_stat_replication").stream())
            .toList();
    signal("STOP", senders);
    List<Long> marks;
    CpuUse before;
    long start;
    try {
      writing.run();
      marks = mark(writers);
      before = CpuUse.now();
    } finally {
      start = System.nanoTime();
      signal("CONT", senders);
    }
    awaitEverywhere(marks);
    if (writers.size() > 1) {
      contender.settle(); // Corrections are part of the work.
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    CpuUse.now().printSince(before);
    contender.settle();
    unchecked.addAll(List.of(tables));
    return seconds;
  }

  /** A row behind all that each writer has committed. */
  private List<Long> mark(List<Node> writers) {
    List<Long> ids = new ArrayList<>();
    for (Node node : writers) {
      ids.add(nextId);
      node.execute("INSERT INTO signal VALUES (" + nextId++ + ")");
    }
    return ids;
  }

  private void awaitEverywhere(List<Long> marks) {
    for (Node node : nodes) {
      node.execute(
          "SET statement_timeout = '10min'",
          "DO $$BEGIN WHILE (SELECT count(*) FROM signal WHERE id >= %d) < %d LOOP PERFORM pg_sleep(0.01); END LOOP; END$$"
              .formatted(marks.get(0), marks.size()));
    }
  }

  private static void transact(Node node, int transactions) {
    runPgbench(node, "-n", "-M", "prepared", "-c", "4", "-t", String.valueOf(transactions / 4));
  }

  private static String runPgbench(Node node, String... arguments) {
    try {
      return ClientPrograms.finish(ClientPrograms.start("pgbench", node, arguments));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void signal(String name, List<String> pids) {
    try {
      Process kill =
          new ProcessBuilder("sh", "-c", "kill -s " + name + " " + String.join(" ", pids))
              .inheritIO()
              .start();
      assertThat(kill.onExit().join().exitValue()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
