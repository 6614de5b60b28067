package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.schemas.records.RouterState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Reads feeds with plain Avro and its own conversions of logical types. */
public final class FeedTap implements AutoCloseable {
  private final Cluster cluster;
  private final TopicTap tap;
  private final TopicReader topics;
  private final GenericData data = new GenericData();

  /** A record of a feed. With no value it is a tombstone. */
  public record Event(GenericRecord key, GenericRecord value) {
    public GenericRecord get(String field) {
      return (GenericRecord) value.get(field);
    }

    /** The values of the row before or after, joined by a bar; null if there is none. */
    public String row(String field) {
      GenericRecord row = get(field);
      return row == null
          ? null
          : row.getSchema().getFields().stream()
              .map(column -> String.valueOf(row.get(column.pos())))
              .collect(Collectors.joining("|"));
    }

    /** Such as {@code u 1|x}, with the row after if there is one. */
    @Override
    public String toString() {
      return value == null
          ? "tombstone"
          : value.get("op") + (get("after") == null ? "" : " " + row("after"));
    }
  }

  public FeedTap(Cluster cluster) {
    this.cluster = cluster;
    this.tap = new TopicTap(cluster);
    this.topics = new TopicReader(cluster.deployment());
    List.of(
            new Conversions.DecimalConversion(),
            new Conversions.UUIDConversion(),
            new TimeConversions.DateConversion(),
            new TimeConversions.TimeMicrosConversion(),
            new TimeConversions.TimestampMicrosConversion(),
            new TimeConversions.LocalTimestampMicrosConversion())
        .forEach(data::addLogicalTypeConversion);
  }

  /** Returns once the feeds have dealt with all that the nodes have committed. */
  public void settle() {
    cluster.settle();
    RouterState router = topics.routerState().orElseThrow().value();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> cluster.status().path("feeds"),
            feeds -> feeds.path("scn").asLong() >= router.lastJournalled());
  }

  /** Takes what follows {@code NAME.feed.} in the topic's name. */
  public List<Event> read(String feed) {
    return tap.read("feed." + feed, 0).stream()
        .map(record -> new Event(decode(record.key()), decode(record.value())))
        .toList();
  }

  private GenericRecord decode(byte[] bytes) {
    if (bytes == null) {
      return null;
    }
    assertThat(bytes[0]).isZero();
    Schema schema = topics.registry().schema(ByteBuffer.wrap(bytes).getInt(1));
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null);
    try {
      GenericRecord datum =
          new GenericDatumReader<GenericRecord>(schema, schema, data).read(null, in);
      assertThat(in.isEnd()).isTrue();
      return datum;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    tap.close();
    topics.close();
  }
}
