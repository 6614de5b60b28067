package dev.hubcap.registry;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryTopicTest {
  @ParameterizedTest
  @CsvSource({"1, -1,", "2, -1,", "3, 3, 2", "9, 3, 2"})
  void aWriteNeedsTwoOfThreeCopiesWhereThereAreEnoughBrokers(
      int brokers, short copies, String inSync) {
    NewTopic topic = RegistryTopic.describe("shop.schemas", brokers);

    assertThat(topic.numPartitions()).isEqualTo(1);
    assertThat(topic.replicationFactor()).isEqualTo(copies);
    assertThat(topic.configs()).containsEntry("retention.ms", "-1");
    assertThat(topic.configs().get("min.insync.replicas")).isEqualTo(inSync);
  }
}
