package dev.hubcap.feeds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.RegistryException;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Publishes from where the ledger says, until it is stopped or something fails. After a failure it
 * is thrown away: only the ledger's topic knows what was committed.
 */
final class FeedSession {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final long RESTORE_PATIENCE_MILLIS = 90_000;
  private static final long QUIET_COMMIT_MILLIS = 1_000;
  private static final long BATCH_BYTES = 4 << 20;

  private final Topics names;
  private final FeedOptions options;
  private final KafkaFeedTopics topics;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Producer<byte[], byte[]> producer;
  private final Consumer<FeedReport> reports;
  private final Clock clock = Clock.systemUTC();
  private final TopicPartition journal;
  private final WireCodec<RoutedRecord> codec;
  private final Ledger ledger = new Ledger();
  private final Progress progress;
  private final Publisher publisher;
  private final JournalReader reader;
  private long committedAtMillis;
  private long lastReadMillis = clock.millis();

  FeedSession(
      Topics names,
      FeedOptions options,
      SchemaRegistry registry,
      KafkaFeedTopics topics,
      KafkaConsumer<byte[], byte[]> consumer,
      Producer<byte[], byte[]> producer,
      Consumer<FeedReport> reports) {
    this.names = names;
    this.options = options;
    this.topics = topics;
    this.consumer = consumer;
    this.producer = producer;
    this.reports = reports;
    this.journal = new TopicPartition(names.journal(), 0);
    this.codec = new WireCodec<>(RoutedRecord.FORMAT, registry);
    this.progress = new Progress(ledger, options);
    this.publisher = new Publisher(names, options, ledger, topics, registry, clock);
    this.reader = new JournalReader(progress, publisher);
  }

  void run(BooleanSupplier stopping) {
    topics.ensureLedger(names.feeds());
    // Fences the last session and settles its transaction, so the ledger is read only after this.
    producer.initTransactions();
    restoreLedger();
    consumer.assign(List.of(journal));
    long oldest = requireNonNull(consumer.beginningOffsets(List.of(journal)).get(journal));
    consumer.seek(journal, progress.resume(oldest, publisher.renewDeletedTopics()));
    // Not at once, or a session that fails on its first record would show as running each time.
    committedAtMillis = clock.millis();
    while (!stopping.getAsBoolean()) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        read(record);
        if (publisher.recordBytes() >= BATCH_BYTES) {
          commit();
        }
      }
      reader.passTo(consumer.position(journal));
      if (publisher.recordBytes() > 0
          || Math.abs(clock.millis() - committedAtMillis) >= QUIET_COMMIT_MILLIS) {
        commit();
      }
    }
    commit();
  }

  private void restoreLedger() {
    TopicPartition partition = new TopicPartition(names.feeds(), 0);
    consumer.assign(List.of(partition));
    consumer.seekToBeginning(List.of(partition));
    // The consumer waits for a topic that the brokers have not heard of yet, and the admin fails.
    consumer.position(partition);
    long end = topics.endOf(partition);
    long deadline = clock.millis() + RESTORE_PATIENCE_MILLIS;
    while (consumer.position(partition) < end) {
      if (clock.millis() > deadline) {
        throw new TimeoutException("Kafka does not answer for " + partition.topic() + ".");
      }
      for (ConsumerRecord<byte[], byte[]> entry : consumer.poll(POLL)) {
        ledger.restore(new String(entry.key(), UTF_8), new String(entry.value(), UTF_8));
      }
    }
  }

  private void read(ConsumerRecord<byte[], byte[]> record) {
    try {
      RoutedRecord routed = codec.decode(record.value());
      reader.read(record.offset(), routed);
      lastReadMillis = routed.chunks().get(0).chunk().commit().timeMicros() / 1000;
    } catch (FeedStoppedException e) {
      commit(); // What came before it is sound.
      throw e;
    } catch (UnreadableRecordException | RegistryException e) {
      commit();
      throw new FeedStoppedException(
          "Cannot read %s offset %d: %s."
              .formatted(record.topic(), record.offset(), e.getMessage()));
    }
  }

  private void commit() {
    List<FeedRecord> records = publisher.takeRecords();
    Map<String, String> entries = ledger.takeChanges();
    if (!entries.isEmpty()) {
      producer.beginTransaction();
      records.forEach(this::send);
      entries.forEach(
          (key, value) ->
              send(
                  new ProducerRecord<>(
                      names.feeds(), 0, key.getBytes(UTF_8), value.getBytes(UTF_8))));
      producer.commitTransaction();
    }
    committedAtMillis = clock.millis();
    reports.accept(report());
  }

  private void send(FeedRecord record) {
    ProducerRecord<byte[], byte[]> sent =
        new ProducerRecord<>(record.topic(), 0, record.key(), record.value());
    sent.headers()
        .add("origin", record.source().origin().getBytes(UTF_8))
        .add("scn", Long.toString(record.source().mark().scn()).getBytes(UTF_8));
    send(sent);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any send has.
  private void send(ProducerRecord<byte[], byte[]> record) {
    producer.send(record);
  }

  private FeedReport report() {
    Cursor cursor = progress.cursor();
    boolean behind = consumer.currentLag(journal).orElse(0) > 0;
    return new FeedReport(
        FeedReport.State.RUNNING,
        null,
        cursor == null ? null : cursor.scn(),
        behind ? Math.max(0, clock.millis() - lastReadMillis) : 0,
        ledger.feeds().stream()
            .filter(feed -> options.selects().test(feed.table()))
            .map(
                feed ->
                    new FeedReport.Table(feed.table(), feed.topic(), feed.changes(), feed.error()))
            .toList());
  }
}
