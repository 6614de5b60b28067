package dev.hubcap.it;

import dev.hubcap.cli.embedded.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * The broker that a JVM's tests share: Kafka's own image where Docker runs, else the embedded one.
 * Tests keep apart by deployment name.
 */
public final class TestBroker {
  private static TestBroker shared;

  private final String bootstrapServers;

  private TestBroker(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
  }

  public static synchronized TestBroker shared() {
    if (shared == null) {
      boolean hasDocker = DockerClientFactory.instance().isDockerAvailable();
      shared = new TestBroker(hasDocker ? startContainer() : startEmbedded());
    }
    return shared;
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  /** Testcontainers removes the container when this JVM ends. */
  private static String startContainer() {
    KafkaContainer container =
        new KafkaContainer("apache/kafka:" + System.getProperty("kafka.version", "latest"))
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
            .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
            .withEnv("KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS", "1")
            .withEnv("KAFKA_ADD_PARTITIONS_TO_TXN_RETRY_BACKOFF_MS", "1");
    container.start();
    return container.getBootstrapServers();
  }

  private static String startEmbedded() {
    try {
      Path dir = Files.createTempDirectory("hubcap-test-broker");
      EmbeddedBroker broker =
          EmbeddedBroker.start(dir, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(broker, dir)));
      return broker.bootstrapServers();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void discard(EmbeddedBroker broker, Path dir) {
    broker.close();
    try {
      Utils.delete(dir.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
