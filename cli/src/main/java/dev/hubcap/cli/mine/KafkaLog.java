package dev.hubcap.cli.mine;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.pipeline.Deadline;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.journal.RoutedLog;
import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One of the router's topics, read outside any group. */
final class KafkaLog implements RoutedLog {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(20);

  private final TopicPartition partition;
  private final long lastScn;
  private final long endOffset;
  private final WireCodec<RoutedRecord> codec;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();

  KafkaLog(
      Deployment deployment, String topic, long lastScn, long endOffset, SchemaRegistry registry) {
    this.partition = new TopicPartition(topic, 0);
    this.lastScn = lastScn;
    this.endOffset = endOffset;
    this.codec = new WireCodec<>(RoutedRecord.FORMAT, registry);
    // If retention overtakes the reader, the records' links show the gap.
    this.consumer = TopicReader.newConsumer(deployment, "earliest");
    consumer.assign(List.of(partition));
  }

  @Override
  public String name() {
    return partition.topic();
  }

  @Override
  public long lastScn() {
    return lastScn;
  }

  /** By halves, since SCNs rise with the offset. */
  @Override
  public boolean seek(long scn) {
    long low =
        requireNonNull(consumer.beginningOffsets(List.of(partition), PATIENCE).get(partition));
    long found = -1;
    for (long high = endOffset, probe = low; low < high; probe = low + (high - low) / 2) {
      goTo(probe);
      ConsumerRecord<byte[], byte[]> record = fetch(high);
      if (record != null && decode(record).lastScn() < scn) {
        low = record.offset() + 1;
      } else {
        found = record == null ? found : record.offset();
        high = probe;
      }
    }
    goTo(Math.max(found, low));
    return found >= 0;
  }

  private void goTo(long offset) {
    consumer.seek(partition, offset);
    fetched = Collections.emptyIterator();
  }

  @Override
  public RoutedRecord next() {
    return decode(requireNonNull(fetch(Long.MAX_VALUE)));
  }

  /** The next committed record, if one lies before the end. */
  private @Nullable ConsumerRecord<byte[], byte[]> fetch(long end) {
    Deadline deadline = Deadline.in(PATIENCE);
    while (!fetched.hasNext()) {
      long position = consumer.position(partition, PATIENCE);
      if (position >= end) {
        return null;
      }
      deadline.require(
          "Kafka gives nothing at %s offset %d. See hubcap status.".formatted(name(), position));
      fetched = consumer.poll(POLL).iterator();
    }
    ConsumerRecord<byte[], byte[]> record = fetched.next();
    return record.offset() < end ? record : null;
  }

  private RoutedRecord decode(ConsumerRecord<byte[], byte[]> record) {
    try {
      return codec.decode(record.value());
    } catch (UnreadableRecordException e) {
      throw new HistoryException(String.valueOf(TopicReader.unreadable(record, e).getMessage()), e);
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
