package dev.hubcap.feeds;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Makes topics with one partition, and keeps their settings to the options. */
final class KafkaFeedTopics implements FeedTopics {
  private final Admin admin;
  private final Map<String, String> feedSettings;

  KafkaFeedTopics(Admin admin, FeedOptions options) {
    this.admin = admin;
    this.feedSettings =
        Map.of(
            // Compaction would refuse truncations and the rows of a bag, which have no key.
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1",
            TopicConfig.RETENTION_MS_CONFIG,
            Long.toString(options.retention().toMillis()),
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            Integer.toString(maxBatchBytes(options)));
  }

  /** Leaves room for headers, and for compression that does not pay. */
  static int maxBatchBytes(FeedOptions options) {
    return Math.max(1_000_000, options.maxRecordBytes() + options.maxRecordBytes() / 50);
  }

  @Override
  public Optional<String> ensure(String topic) {
    try {
      return Optional.of(ensure(topic, feedSettings));
    } catch (InvalidTopicException e) {
      return Optional.empty();
    }
  }

  void ensureLedger(String topic) {
    ensure(
        topic,
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            // A start reads the topic whole, and only closed segments are compacted.
            TopicConfig.SEGMENT_BYTES_CONFIG,
            Integer.toString(4 * 1024 * 1024)));
  }

  /** Counts what is not committed too, so that a reader waits until that is settled. */
  long endOf(TopicPartition partition) {
    return answer(
            admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition))
        .offset();
  }

  private String ensure(String topic, Map<String, String> settings) {
    try {
      NewTopic wanted = new NewTopic(topic, Optional.of(1), Optional.empty()).configs(settings);
      return answer(admin.createTopics(List.of(wanted)).topicId(topic)).toString();
    } catch (TopicExistsException e) {
      List<AlterConfigOp> changes =
          settings.entrySet().stream()
              .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
              .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
              .toList();
      answer(
          admin
              .incrementalAlterConfigs(
                  Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes))
              .all());
      return requireNonNull(answer(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic))
          .topicId()
          .toString();
    }
  }

  private static <T> T answer(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException refusal ? refusal : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
