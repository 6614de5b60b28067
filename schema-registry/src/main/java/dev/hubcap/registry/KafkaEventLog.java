package dev.hubcap.registry;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log as a Kafka topic, with a transaction for each event. */
final class KafkaEventLog implements EventLog {
  static final int TIMEOUT_MS = 10_000;
  private static final int SHORT_TIMEOUT_MS = 3_000;
  private static final Logger LOG = LoggerFactory.getLogger(KafkaEventLog.class);

  private final Map<String, Object> clientSettings;
  private final RegistryTopic topic;
  private final TopicPartition partition;
  private final Consumer<String> onFailure;
  private volatile @Nullable LogTail tail;
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  private KafkaEventLog(
      Map<String, Object> clientSettings, RegistryTopic topic, Consumer<String> onFailure) {
    this.clientSettings = new HashMap<>(clientSettings);
    this.topic = topic;
    this.partition = topic.partition();
    this.onFailure = onFailure;
  }

  /** If the topic turns out to be unreadable, {@code onFailure} is told why. */
  static KafkaEventLog open(
      Map<String, Object> clientSettings, String topicName, Consumer<String> onFailure) {
    RegistryTopic topic = new RegistryTopic(clientSettings, topicName);
    try {
      topic.createOrCheck();
      return new KafkaEventLog(clientSettings, topic, onFailure);
    } catch (RuntimeException e) {
      topic.close();
      throw e;
    }
  }

  @Override
  public void follow(Consumer<Event> reader) {
    tail = LogTail.start(clientSettings, partition, reader, onFailure);
    readUntil(IsolationLevel.READ_COMMITTED, 3 * TIMEOUT_MS);
  }

  @Override
  public void fence() {
    closeProducer();
    try {
      producer = newProducer();
      producer.initTransactions();
    } catch (KafkaException e) {
      closeProducer();
      throw failure("become the writer of", e);
    }
  }

  @Override
  public void append(Event event) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            partition.topic(), partition.partition(), null, EventCodec.encode(event));
    KafkaProducer<byte[], byte[]> writer = Objects.requireNonNull(producer, "Not fenced yet");
    try {
      writer.beginTransaction();
      long offset = writer.send(record).get().offset();
      writer.commitTransaction();
      // Once one instance can read it, all can, and readSettled relies on that.
      tail().await(offset + 1, TIMEOUT_MS);
    } catch (ExecutionException | InterruptedException | RuntimeException e) {
      closeProducer(); // No abort is tried: the next fence settles the transaction either way.
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw failure("confirm a write to", e);
    }
  }

  @Override
  public void readToEnd() {
    readUntil(IsolationLevel.READ_UNCOMMITTED, TIMEOUT_MS);
  }

  @Override
  public void readSettled() {
    readUntil(IsolationLevel.READ_COMMITTED, SHORT_TIMEOUT_MS);
  }

  private void readUntil(IsolationLevel end, int timeoutMs) {
    tail().await(topic.endOffset(end, timeoutMs), timeoutMs);
  }

  private LogTail tail() {
    return Objects.requireNonNull(tail, "Not followed yet");
  }

  private LogException failure(String action, Exception cause) {
    return new LogException(
        "Cannot %s the registry's topic %s (%s)."
            .formatted(action, partition.topic(), cause.getMessage()),
        cause);
  }

  private KafkaProducer<byte[], byte[]> newProducer() {
    Map<String, Object> settings = new HashMap<>(clientSettings);
    settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, partition.topic() + ".writer");
    settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    settings.put(ProducerConfig.ACKS_CONFIG, "all");
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, TIMEOUT_MS);
    settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 2 * TIMEOUT_MS);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private void closeProducer() {
    KafkaProducer<byte[], byte[]> old = producer;
    producer = null;
    if (old == null) {
      return;
    }
    try {
      old.close(Duration.ZERO);
    } catch (KafkaException e) { // Must not hide the failure that led here.
      LOG.warn("The registry's producer did not close cleanly.", e);
    }
  }

  @Override
  public void close() {
    try (topic;
        LogTail reading = tail) {
      closeProducer();
    }
  }
}
