package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Two writers on each node, whose transactions interleave in its log. Each keeps to rows of its
 * own, and its nth transaction sets its counter to n, adds n to a keyless table, and inserts,
 * re-keys and deletes keyed rows. So every node can be checked against what was committed.
 */
public final class Load implements AutoCloseable {
  private static final AtomicInteger WRITERS = new AtomicInteger();

  private final String prefix;
  private final Map<Integer, Long> acknowledged = new ConcurrentHashMap<>();
  private final List<CompletableFuture<Void>> writers = new ArrayList<>();
  private volatile boolean stopping;

  private Load(String prefix) {
    this.prefix = prefix;
  }

  /** The SQL that makes its three tables. */
  public static String tables(String prefix) {
    return """
        CREATE TABLE @_counter (writer int PRIMARY KEY, n bigint);
        CREATE TABLE @_bag (writer int, n bigint);
        CREATE TABLE @_keyed (writer int, n bigint, PRIMARY KEY (writer, n))
        """
        .replace("@", prefix);
  }

  public static Load start(String prefix, List<Node> nodes) {
    Load load = new Load(prefix);
    for (Node node : nodes) {
      load.addWriter(node);
      load.addWriter(node);
    }
    load.awaitCommits(3);
    return load;
  }

  /** Returns once every writer has committed so many more transactions. */
  public void awaitCommits(int more) {
    Map<Integer, Long> before = Map.copyOf(acknowledged);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(5))
        .until(
            () -> {
              writers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
              return before.keySet().stream()
                  .allMatch(writer -> acknowledged.get(writer) >= before.get(writer) + more);
            });
  }

  /** How many writers' counters disagree with their rows, in one snapshot of the node. */
  public long tornWriters(Node node) {
    return node.number(
        "SELECT count(*) FROM @_counter c WHERE n <> (SELECT count(*) FROM @_bag WHERE writer = c.writer)"
            .replace("@", prefix));
  }

  /** Stops, settles, and checks that every node has each transaction once. */
  public void assertArrivedOnce(Cluster cluster) {
    close();
    Node hub = cluster.get("hub");
    cluster.assertEqualTo(hub, prefix + "_counter", prefix + "_bag", prefix + "_keyed");
    acknowledged.forEach(
        (writer, commits) -> {
          String mine = " WHERE writer = " + writer;
          long n = hub.number("SELECT n FROM " + prefix + "_counter" + mine);
          // A database that went down may have committed once more than it said.
          assertThat(n).isBetween(commits, commits + 1);
          assertThat(
                  hub.query(
                      "SELECT count(*), count(DISTINCT n), max(n) FROM " + prefix + "_bag" + mine))
              .containsExactly(n + "|" + n + "|" + n);
          assertThat(hub.query("SELECT n FROM " + prefix + "_keyed" + mine + " ORDER BY n"))
              .containsExactly(String.valueOf(1 - n), String.valueOf(2 - n), String.valueOf(n));
        });
  }

  private void addWriter(Node node) {
    int writer = WRITERS.incrementAndGet();
    node.execute("INSERT INTO %s_counter VALUES (%d, 0)".formatted(prefix, writer));
    acknowledged.put(writer, 0L);
    writers.add(
        CompletableFuture.runAsync(() -> write(node, writer), work -> new Thread(work).start()));
  }

  private void write(Node node, int writer) {
    await().forever().pollInSameThread().until(() -> writeUntilCutOff(node, writer));
  }

  /** Returns false if the database went away first. */
  private boolean writeUntilCutOff(Node node, int writer) throws SQLException {
    try (Connection connection = node.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!stopping) {
        long n = change(statement, writer);
        connection.commit();
        acknowledged.put(writer, n);
      }
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("(08|57).*")) {
        throw e;
      }
    }
    return stopping;
  }

  /** The pause inside makes transactions overlap, and leaves the processor to Hubcap. */
  private long change(Statement statement, int writer) throws SQLException {
    long n;
    try (ResultSet counter =
        statement.executeQuery(
            "UPDATE %s_counter SET n = n + 1 WHERE writer = %d RETURNING n"
                .formatted(prefix, writer))) {
      counter.next();
      n = counter.getLong(1);
    }
    statement.execute(
        """
        INSERT INTO @_bag VALUES (%1$d, %2$d);
        UPDATE @_keyed SET n = -n WHERE writer = %1$d AND n = %2$d - 1;
        SELECT pg_sleep(0.03);
        INSERT INTO @_keyed VALUES (%1$d, %2$d);
        DELETE FROM @_keyed WHERE writer = %1$d AND n = 3 - %2$d AND n < 0
        """
            .formatted(writer, n)
            .replace("@", prefix));
    return n;
  }

  @Override
  public void close() {
    stopping = true;
    writers.forEach(CompletableFuture::join);
  }
}
