package dev.hubcap.cli.embedded;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;

/** A single-node KRaft broker in this JVM. What it has acknowledged is on disk. */
public final class EmbeddedBroker implements AutoCloseable {
  static final int NODE_ID = 1;
  static final String CONTROLLER_LISTENER = "CONTROLLER";

  private final KafkaRaftServer server;
  private final BrokerStorage storage;
  private final String bootstrapServers;
  private final AtomicBoolean closed = new AtomicBoolean();

  private EmbeddedBroker(KafkaRaftServer server, BrokerStorage storage, String bootstrapServers) {
    this.server = server;
    this.storage = storage;
    this.bootstrapServers = bootstrapServers;
  }

  /**
   * Returns once the broker takes requests.
   *
   * @param dir where its data is kept; created and formatted on first use
   * @param listen a loopback address, which may differ from the last start's; port 0 picks one
   * @throws StartupException if the address or the directory cannot be used
   */
  public static EmbeddedBroker start(Path dir, InetSocketAddress listen) {
    if (dir.toAbsolutePath().toString().contains(",")) {
      throw new StartupException(
          "Kafka cannot keep data under a path with a comma: %s. Choose another data-dir."
              .formatted(dir.toAbsolutePath()));
    }
    String address = usableAddress(listen);
    FatalErrors.intercept();
    BrokerStorage storage = BrokerStorage.open(dir.toAbsolutePath());
    try {
      KafkaConfig config = KafkaConfig.fromProps(settings(storage.logDir(), address), false);
      KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
      startOrShutDown(server);
      return new EmbeddedBroker(server, storage, address);
    } catch (RuntimeException e) {
      storage.close();
      throw StartupException.because(
          "The embedded Kafka broker did not start on %s with its data in %s"
              .formatted(address, dir),
          e);
    }
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try (storage) {
        server.shutdown();
        server.awaitShutdown();
      }
    }
  }

  private static void startOrShutDown(KafkaRaftServer server) {
    try {
      server.startup();
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      server.shutdown();
      throw new IllegalStateException(e);
    }
  }

  private static String usableAddress(InetSocketAddress listen) {
    InetSocketAddress resolved =
        new InetSocketAddress(
            listen.getHostString(), listen.getPort() == 0 ? FreePorts.next() : listen.getPort());
    if (resolved.isUnresolved() || !resolved.getAddress().isLoopbackAddress()) {
      throw new StartupException(
          ("The embedded Kafka broker has no authentication, so it listens on loopback only, not"
                  + " on %s. Set kafka.embedded to 127.0.0.1:%d, or use a broker of your own.")
              .formatted(listen.getHostString(), resolved.getPort()));
    }
    String address =
        (resolved.getAddress() instanceof Inet6Address ? "[%s]:%d" : "%s:%d")
            .formatted(resolved.getAddress().getHostAddress(), resolved.getPort());
    try {
      FreePorts.probe(resolved);
    } catch (IOException e) {
      throw new StartupException(
          ("The embedded Kafka broker cannot listen on %s: %s. Stop the program that has the port"
                  + " (another hubcap, perhaps), or set kafka.embedded to a free one.")
              .formatted(address, e.getMessage()),
          e);
    }
    return address;
  }

  private static Properties settings(Path logDir, String address) {
    String controller = FreePorts.LOOPBACK + ":" + FreePorts.next();
    Properties settings = new Properties();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", String.valueOf(NODE_ID));
    settings.put("log.dirs", logDir.toString());
    settings.put(
        "listeners", "PLAINTEXT://%s,%s://%s".formatted(address, CONTROLLER_LISTENER, controller));
    settings.put("advertised.listeners", "PLAINTEXT://" + address);
    settings.put("controller.listener.names", CONTROLLER_LISTENER);
    // A static quorum is not recorded in the log, so the controller's port may change.
    settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
    settings.put("auto.create.topics.enable", "false");

    // With no replica, only the disk makes an acknowledged record durable.
    settings.put("log.flush.interval.messages", "1");

    settings.put("offsets.topic.num.partitions", "1");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("share.coordinator.state.topic.num.partitions", "1");
    settings.put("share.coordinator.state.topic.replication.factor", "1");
    settings.put("share.coordinator.state.topic.min.isr", "1");

    // After a kill the controller admits the broker only once its old session has lapsed. A much
    // shorter session would fence a live broker during a long garbage collection.
    settings.put("broker.session.timeout.ms", "3000");
    settings.put("broker.heartbeat.interval.ms", "250");
    // A start reads these topics whole, and only closed segments are compacted.
    settings.put("offsets.topic.segment.bytes", String.valueOf(16 << 20));
    settings.put("transaction.state.log.segment.bytes", String.valueOf(16 << 20));
    // After a kill, each partition's open segment is checked from its beginning.
    settings.put("log.segment.bytes", String.valueOf(128 << 20));
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");

    // Back-to-back transactions meet this back-off all the time, so it sets the router's latency.
    settings.put("add.partitions.to.txn.retry.backoff.ms", "1");
    // Otherwise an idle controller writes and flushes an empty record twice a second.
    settings.put("metadata.max.idle.interval.ms", "0");

    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("background.threads", "2");
    settings.put("group.coordinator.threads", "1");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    return settings;
  }
}
