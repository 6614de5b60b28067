package dev.hubcap.feeds;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Turns the changes of one table version into records, as Debezium lays them out. */
final class Envelopes {
  private final String deployment;
  private final TableName table;
  private final String topic;
  private final int maxRecordBytes;
  private final Clock clock;
  private final int[] keyPlaces;
  private final RowType keyType;
  private final RowType rowType;
  private final Subject keys;
  private final Subject values;

  Envelopes(
      String deployment,
      FedTable table,
      String topic,
      int maxRecordBytes,
      SchemaRegistry registry,
      Clock clock) {
    this.deployment = deployment;
    this.table = table.name();
    this.topic = topic;
    this.maxRecordBytes = maxRecordBytes;
    this.clock = clock;
    String namespace =
        String.join(
            ".",
            Stream.of(deployment, "feed", table.name().schema(), table.name().table())
                .map(Names::avro)
                .toList());
    keyPlaces = table.key().stream().mapToInt(Integer::intValue).toArray();
    keyType =
        new RowType(
            "Key", namespace, table.key().stream().map(table.columns()::get).toList(), false);
    rowType = new RowType("Value", namespace, table.columns(), true);
    keys = new Subject(registry, topic + "-key", keyType::schema);
    values = new Subject(registry, topic + "-value", textual -> envelope(rowType.schema(textual)));
  }

  /** A change of key is a delete and an insert, so that each key's records tell its whole story. */
  List<FeedRecord> ofWrite(@Nullable Row before, @Nullable Row after, Source source) {
    byte[] oldKey = before == null ? null : key(before.select(keyPlaces));
    byte[] newKey = after == null ? null : key(after.select(keyPlaces));
    if (before != null && after != null && Arrays.equals(oldKey, newKey)) {
      return List.of(record(newKey, "u", before, after, source));
    }
    List<FeedRecord> records = new ArrayList<>();
    if (before != null) {
      records.addAll(deletion(oldKey, before, source));
    }
    if (after != null) {
      records.add(record(newKey, "c", null, after, source));
    }
    return records;
  }

  /** A repair says what a row is, and not what it was. */
  List<FeedRecord> ofRepair(Row key, @Nullable Row agreed, Source source) {
    return agreed == null
        ? deletion(key(key), null, source)
        : List.of(record(key(agreed.select(keyPlaces)), "r", null, agreed, source));
  }

  List<FeedRecord> ofTruncation(Source source) {
    return List.of(record(null, "t", null, null, source));
  }

  private List<FeedRecord> deletion(byte @Nullable [] key, @Nullable Row before, Source source) {
    FeedRecord deletion = record(key, "d", before, null, source);
    return key == null
        ? List.of(deletion)
        : List.of(deletion, new FeedRecord(topic, key, null, source));
  }

  private byte @Nullable [] key(Row key) {
    if (keyPlaces.length == 0) {
      return null;
    }
    RowType.Values datums = keyType.values(key);
    return keys.encode(datums.textual, datums::in);
  }

  private FeedRecord record(
      byte @Nullable [] key, String op, @Nullable Row before, @Nullable Row after, Source source) {
    // Encoding copies a row several times, and running out of heap would end replication too.
    requireFit(rowType.leastBytes(before) + rowType.leastBytes(after));
    RowType.Values was = before == null ? null : rowType.values(before);
    RowType.Values now = after == null ? null : rowType.values(after);
    BitSet textual = new BitSet();
    if (was != null) {
      textual.or(was.textual);
    }
    if (now != null) {
      textual.or(now.textual);
    }
    byte[] value =
        values.encode(
            textual,
            schema -> {
              Schema row = schema.getField("after").schema().getTypes().get(1);
              GenericRecord envelope = new GenericData.Record(schema);
              envelope.put("before", was == null ? null : was.in(row));
              envelope.put("after", now == null ? null : now.in(row));
              envelope.put("source", source.datum(deployment, table));
              envelope.put("op", op);
              envelope.put("ts_ms", clock.millis());
              return envelope;
            });
    FeedRecord record = new FeedRecord(topic, key, value, source);
    requireFit(record.byteCount());
    return record;
  }

  private void requireFit(long bytes) {
    if (bytes > maxRecordBytes) {
      throw new OversizeException(bytes);
    }
  }

  private static Schema envelope(Schema row) {
    SchemaBuilder.FieldAssembler<Schema> fields =
        SchemaBuilder.record("Envelope").namespace(row.getNamespace()).fields();
    fields.name("before").type().optional().type(row);
    fields.name("after").type().optional().type(row);
    fields.name("source").type(Source.SCHEMA).noDefault();
    return fields.requiredString("op").optionalLong("ts_ms").endRecord();
  }
}
