package dev.hubcap.cli.pipeline;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic from its start to its present end, one fetch at a time. */
public final class TopicStream implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final Dictionary dictionary;
  private final WireCodec<RoutedRecord> routed;
  private final WireCodec<CaptureRecord> captured;
  private final KafkaConsumer<byte[], byte[]> consumer;

  public TopicStream(Deployment deployment) {
    SchemaRegistry registry = new RestSchemaRegistry(Endpoints.registry(deployment));
    this.dictionary = new Dictionary(registry, deployment.name());
    this.routed = new WireCodec<>(RoutedRecord.FORMAT, registry);
    this.captured = new WireCodec<>(CaptureRecord.FORMAT, registry);
    // If retention overtakes the reader, going on would join parts of different transactions.
    this.consumer = TopicReader.newConsumer(deployment, "none");
  }

  public Dictionary dictionary() {
    return dictionary;
  }

  /** Gives the reader each committed record in order, for as long as it returns true. */
  public void read(String topic, Predicate<RoutedRecord> reader) {
    read(topic, routed, reader);
  }

  /** The same for a capture topic. */
  public void readCaptured(String topic, Predicate<CaptureRecord> reader) {
    read(topic, captured, reader);
  }

  private <T> void read(String topic, WireCodec<T> codec, Predicate<T> reader) {
    TopicPartition partition = new TopicPartition(topic, 0);
    consumer.assign(List.of(partition));
    long end = requireNonNull(consumer.endOffsets(List.of(partition), PATIENCE).get(partition));
    consumer.seekToBeginning(List.of(partition));
    long reached = consumer.position(partition, PATIENCE);
    Instant deadline = Instant.now().plus(PATIENCE);
    while (reached < end) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
        if (record.offset() >= end || !give(record, codec, reader)) {
          return;
        }
      }
      long position = consumer.position(partition, PATIENCE);
      if (position > reached) {
        reached = position;
        deadline = Instant.now().plus(PATIENCE);
      } else if (Instant.now().isAfter(deadline)) {
        throw CommandException.failed(
            "Kafka stopped answering at %s offset %d. See hubcap status."
                .formatted(topic, reached));
      }
    }
  }

  private static <T> boolean give(
      ConsumerRecord<byte[], byte[]> record, WireCodec<T> codec, Predicate<T> reader) {
    try {
      return reader.test(codec.decode(record.value()));
    } catch (UnreadableRecordException e) {
      throw TopicReader.unreadable(record, e);
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
