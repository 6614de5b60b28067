package dev.hubcap.registry;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import dev.hubcap.schemas.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates and inspects the registry's topic: one partition, from which nothing is ever removed. */
final class RegistryTopic implements AutoCloseable {
  private static final Map<String, String> KEEP_EVERYTHING =
      Map.of(
          CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE,
          RETENTION_MS_CONFIG, "-1",
          RETENTION_BYTES_CONFIG, "-1");

  private static final short COPIES = 3;

  private final Admin admin;
  private final String name;

  RegistryTopic(Map<String, Object> clientSettings, String name) {
    Map<String, Object> settings = new HashMap<>(clientSettings);
    settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, KafkaEventLog.TIMEOUT_MS);
    settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 3 * KafkaEventLog.TIMEOUT_MS);
    this.admin = Admin.create(settings);
    this.name = name;
  }

  TopicPartition partition() {
    return new TopicPartition(name, 0);
  }

  void createOrCheck() {
    // Checked first, so that a topic made by an administrator needs no right to create one.
    try {
      check();
    } catch (LogException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
      create();
      awaitKnown();
    }
  }

  private void create() {
    NewTopic topic = describe(name, await(admin.describeCluster().nodes()).size());
    try {
      await(admin.createTopics(List.of(topic)).all());
    } catch (LogException e) {
      if (!(e.getCause() instanceof TopicExistsException)) { // Another instance was quicker.
        throw e;
      }
    }
  }

  /** Kafka's defaults are one copy, and an acknowledgement from one, however many brokers run. */
  static NewTopic describe(String name, int brokers) {
    if (brokers < COPIES) {
      return new NewTopic(name, Optional.of(1), Optional.empty()).configs(KEEP_EVERYTHING);
    }
    Map<String, String> settings = new HashMap<>(KEEP_EVERYTHING);
    settings.put(MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(COPIES - 1));
    return new NewTopic(name, 1, COPIES).configs(settings);
  }

  /** The controller confirms a new topic before the brokers have heard of it. */
  private void awaitKnown() {
    long deadline =
        System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(3L * KafkaEventLog.TIMEOUT_MS);
    Backoff backoff = new Backoff();
    while (true) {
      try {
        endOffset(IsolationLevel.READ_UNCOMMITTED, KafkaEventLog.TIMEOUT_MS);
        return;
      } catch (LogException e) {
        if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(backoff.next().toNanos());
      }
    }
  }

  private void check() {
    int partitions = only(admin.describeTopics(List.of(name)).allTopicNames()).partitions().size();
    if (partitions != 1) {
      throw new IllegalStateException(
          "The registry's topic %s has %d partitions, and must have one. Choose another name for the deployment."
              .formatted(name, partitions));
    }
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    Config config = only(admin.describeConfigs(List.of(resource)).all());
    List<String> needed =
        KEEP_EVERYTHING.entrySet().stream()
            .filter(
                wanted -> !Objects.equals(config.get(wanted.getKey()).value(), wanted.getValue()))
            .map(wanted -> wanted.getKey() + "=" + wanted.getValue())
            .sorted()
            .toList();
    if (!needed.isEmpty()) {
      throw new IllegalStateException(
          "The registry's topic %s could lose schemas. Set %s on it."
              .formatted(name, String.join(",", needed)));
    }
  }

  long endOffset(IsolationLevel isolation, int timeoutMs) {
    ListOffsetsOptions options = new ListOffsetsOptions(isolation);
    options.timeoutMs(timeoutMs);
    return only(admin.listOffsets(Map.of(partition(), OffsetSpec.latest()), options).all())
        .offset();
  }

  private <K, V> V only(Future<Map<K, V>> result) {
    return await(result).values().iterator().next();
  }

  private <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw new LogException(
          "Cannot use the registry's topic %s (%s).".formatted(name, e.getCause()), e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LogException("Interrupted while waiting for Kafka.", e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
