package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** One source, one processor, one sink. All inputs share a task, and so a single order. */
final class RouterTopology {
  static final String STORE = "state";

  // Compaction only reaches closed segments, and a restart after a crash reads the whole log.
  private static final Map<String, String> CHANGELOG =
      Map.of(
          TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(32 * 1024 * 1024),
          TopicConfig.SEGMENT_MS_CONFIG, Long.toString(Duration.ofHours(1).toMillis()),
          TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0.1");

  private RouterTopology() {}

  static Topology build(
      Topics topics,
      SchemaRegistry registry,
      Supplier<ConflictRules> rules,
      Pace pace,
      Runnable onLeave) {
    TopicNameExtractor<String, byte[]> topicInKey = (topic, value, context) -> topic;
    // A task takes the input whose next record is oldest. By the wall clock, origins take turns.
    return new Topology()
        .addSource(
            AutoOffsetReset.earliest(),
            "input",
            new WallclockTimestampExtractor(),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer(),
            topics.routerInputs())
        .addProcessor(
            "router",
            () ->
                new Entry(
                    task -> new RouterProcessor(task, topics, registry, rules, pace, onLeave)),
            "input")
        .addStateStore(
            Stores.keyValueStoreBuilder(
                    Stores.persistentKeyValueStore(STORE), Serdes.ByteArray(), Serdes.ByteArray())
                .withLoggingEnabled(CHANGELOG),
            "router")
        .addSink("output", topicInKey, new StringSerializer(), new ByteArraySerializer(), "router");
  }

  private static final class Entry implements Processor<byte[], byte[], String, byte[]> {
    private final Function<ProcessorContext<String, byte[]>, RouterProcessor> factory;
    private @Nullable ProcessorContext<String, byte[]> context;
    private @Nullable RouterProcessor processor;

    Entry(Function<ProcessorContext<String, byte[]>, RouterProcessor> factory) {
      this.factory = factory;
    }

    @Override
    public void init(ProcessorContext<String, byte[]> taskContext) {
      context = taskContext;
      processor = factory.apply(taskContext);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      RecordMetadata source = requireNonNull(context).recordMetadata().orElseThrow();
      requireNonNull(processor).process(source.topic(), source.offset(), record.value());
    }

    @Override
    public void close() {
      if (processor != null) {
        processor.close();
      }
    }
  }
}
