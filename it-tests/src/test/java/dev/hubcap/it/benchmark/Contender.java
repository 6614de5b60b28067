package dev.hubcap.it.benchmark;

import static org.awaitility.Awaitility.await;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One way of replicating among three new PostgreSQL servers, which have the same tables and rows.
 */
abstract class Contender implements AutoCloseable {
  static final String HUBCAP = "Hubcap";

  private static final Map<String, String> SETTINGS =
      Map.of(
          "shared_buffers",
          "512MB",
          "max_wal_size",
          "8GB",
          "checkpoint_timeout",
          "1h",
          // Senders are suspended for a while. With 0, they would look for a reply after every row.
          "wal_sender_timeout",
          "30min",
          "wal_receiver_timeout",
          "0");

  final String name;
  final Cluster cluster =
      new Cluster()
          .withOwnBroker()
          .environment(Map.of("HUBCAP_JAVA_OPTS", System.getProperty("benchmark.java", "")));
  final Node hub;
  final Node s1;
  final Node s2;

  Contender(String name, Function<Map<String, String>, EmbeddedDatabase> servers) {
    this.name = name;
    List.of("hub", "s1", "s2").forEach(node -> cluster.node(node, servers.apply(SETTINGS)));
    hub = cluster.get("hub");
    s1 = cluster.get("s1");
    s2 = cluster.get("s2");
    cluster.nodes().forEach(Workloads::prepare);
  }

  /** Returns once every node sends its changes. */
  final void start() {
    begin();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                cluster.nodes().stream()
                    .allMatch(
                        node ->
                            node.number(
                                    "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'")
                                == sendersOnANode()));
  }

  abstract void begin();

  int sendersOnANode() {
    return 2;
  }

  /** Whether writes to one row on several nodes must leave them equal. */
  boolean converges() {
    return false;
  }

  /** Waits for what goes on after the last row has arrived. */
  void settle() {}

  @Override
  public void close() {
    cluster.close();
    cluster.nodes().forEach(node -> node.server().crash());
  }

  static String connectionTo(Node node) {
    return "host=127.0.0.1 port=%d dbname=%s user=%s password=%s"
        .formatted(
            node.server().port(), node.database(), EmbeddedDatabase.USER, node.server().password());
  }

  static final class OfHubcap extends Contender {
    OfHubcap(Function<Map<String, String>, EmbeddedDatabase> servers) {
      super(HUBCAP, servers);
    }

    @Override
    void begin() {
      cluster.start();
    }

    @Override
    int sendersOnANode() {
      return 1;
    }

    @Override
    boolean converges() {
      return true;
    }

    @Override
    void settle() {
      cluster.settle();
    }
  }

  /** PostgreSQL's own: every node subscribes to each other one's own changes. */
  static final class Mesh extends Contender {
    Mesh(Function<Map<String, String>, EmbeddedDatabase> servers) {
      super("built-in mesh", servers);
    }

    @Override
    void begin() {
      cluster.nodes().forEach(node -> node.execute("CREATE PUBLICATION everything FOR ALL TABLES"));
      for (Node node : cluster.nodes()) {
        cluster.nodes().stream()
            .filter(other -> !other.equals(node))
            .forEach(
                other ->
                    node.execute(
                        "CREATE SUBSCRIPTION %s_from_%s CONNECTION '%s' PUBLICATION everything WITH (origin = none, copy_data = false)"
                            .formatted(node, other, connectionTo(other))));
      }
    }
  }

  /** The same mesh by pglogical, which must be installed in the servers. */
  static final class Pglogical extends Contender {
    Pglogical(String version, Function<Map<String, String>, EmbeddedDatabase> servers) {
      super(
          "pglogical on " + version,
          settings -> {
            Map<String, String> more = new HashMap<>(settings);
            more.putAll(
                Map.of(
                    "shared_preload_libraries",
                    "pglogical",
                    "track_commit_timestamp",
                    "on",
                    "pglogical.conflict_resolution",
                    "last_update_wins",
                    "pglogical.conflict_log_level",
                    "debug1"));
            return servers.apply(more);
          });
    }

    @Override
    void begin() {
      cluster
          .nodes()
          .forEach(
              node ->
                  node.execute(
                      "CREATE EXTENSION pglogical",
                      "SELECT pglogical.create_node('%s', '%s')"
                          .formatted(node, connectionTo(node)),
                      "SELECT pglogical.replication_set_add_all_tables('default', '{public}')"));
      for (Node node : cluster.nodes()) {
        cluster.nodes().stream()
            .filter(other -> !other.equals(node))
            .forEach(
                other ->
                    node.execute(
                        "SELECT pglogical.create_subscription('%s_from_%s', '%s', synchronize_data := false, forward_origins := '{}')"
                            .formatted(node, other, connectionTo(other)),
                        "SELECT pglogical.wait_for_subscription_sync_complete('%s_from_%s')"
                            .formatted(node, other)));
      }
    }
  }
}
