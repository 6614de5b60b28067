package dev.hubcap.registry;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log as a Kafka topic, with a transaction for each event. It polls only while it is read. */
final class KafkaEventLog implements EventLog {
  static final int TIMEOUT_MS = 10_000;
  private static final int POLL_MS = 50;
  private static final Logger LOG = LoggerFactory.getLogger(KafkaEventLog.class);

  private final Map<String, Object> clientSettings;
  private final RegistryTopic topic;
  private final TopicPartition partition;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private @Nullable KafkaProducer<byte[], byte[]> producer;
  private long nextOffset;

  private KafkaEventLog(Map<String, Object> clientSettings, RegistryTopic topic) {
    this.clientSettings = new HashMap<>(clientSettings);
    this.topic = topic;
    this.partition = topic.partition();
    this.consumer = newConsumer(clientSettings);
    consumer.assign(List.of(partition));
  }

  static KafkaEventLog open(Map<String, Object> clientSettings, String topicName) {
    RegistryTopic topic = new RegistryTopic(clientSettings, topicName);
    try {
      topic.createOrCheck();
      return new KafkaEventLog(clientSettings, topic);
    } catch (RuntimeException e) {
      topic.close();
      throw e;
    }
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
      nextOffset = offset + 1; // Nobody else can have committed since the fence.
    } catch (ExecutionException | InterruptedException | RuntimeException e) {
      closeProducer(); // No abort is tried: the next fence settles the transaction either way.
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw failure("confirm a write to", e);
    }
  }

  @Override
  public void readToEnd(Consumer<Event> reader) {
    readUntil(topic.endOffset(IsolationLevel.READ_UNCOMMITTED), reader);
  }

  @Override
  public void readSettled(Consumer<Event> reader) {
    readUntil(topic.endOffset(IsolationLevel.READ_COMMITTED), reader);
  }

  private void readUntil(long end, Consumer<Event> reader) {
    try {
      consumer.seek(partition, nextOffset);
      long lastProgress = System.nanoTime();
      while (nextOffset < end) {
        long before = nextOffset;
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(POLL_MS))) {
          deliver(record, reader);
          nextOffset = record.offset() + 1;
        }
        nextOffset = consumer.position(partition); // Steps over markers and aborted records.
        if (nextOffset > before) {
          lastProgress = System.nanoTime();
        } else if (Duration.ofNanos(System.nanoTime() - lastProgress).toMillis() > TIMEOUT_MS) {
          throw new LogException(
              "Reading the registry's topic %s stalled at offset %d of %d."
                  .formatted(partition.topic(), nextOffset, end),
              null);
        }
      }
    } catch (OffsetOutOfRangeException e) {
      throw new IllegalStateException(
          "The registry's topic %s has lost offset %d, so an id could be given twice. Restore it."
              .formatted(partition.topic(), nextOffset),
          e);
    } catch (KafkaException e) {
      throw failure("read", e);
    }
  }

  private void deliver(ConsumerRecord<byte[], byte[]> record, Consumer<Event> reader) {
    try {
      reader.accept(EventCodec.decode(record.value()));
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "Cannot read the registry's topic %s at offset %d. %s"
              .formatted(record.topic(), record.offset(), e.getMessage()),
          e);
    }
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

  private static KafkaConsumer<byte[], byte[]> newConsumer(Map<String, Object> clientSettings) {
    Map<String, Object> settings = new HashMap<>(clientSettings);
    settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, POLL_MS);
    settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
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
        consumer) {
      closeProducer();
    }
  }
}
