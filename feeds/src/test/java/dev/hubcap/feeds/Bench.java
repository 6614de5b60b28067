package dev.hubcap.feeds;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;

/** The real reader and publisher, between a journal and topics that are held in memory. */
final class Bench {
  private static final int CHUNK_BYTES = 200;

  final List<RoutedRecord> journal = new ArrayList<>();
  final List<FeedRecord> committed = new ArrayList<>();
  final Map<String, String> topicIds = new HashMap<>();
  SchemaRegistry registry = new MemorySchemaRegistry();
  Set<String> selected = Set.of("a", "b");
  int maxRecordBytes = 100_000;
  long skipThrough;
  int oldest;

  private final Map<String, String> entries = new HashMap<>();
  private long scn;
  private Ledger ledger;
  private Publisher publisher;
  private JournalReader reader;
  private int position;

  /** Each column is {@code id:name:type}, and the first is the key if its id is k. */
  int version(String id, String name, String... columns) {
    List<TableVersion.Column> all =
        Stream.of(columns)
            .map(column -> column.split(":"))
            .map(parts -> new TableVersion.Column(parts[0], parts[1], parts[2], Equality.EXACT))
            .toList();
    List<String> key = all.get(0).id().equals("k") ? List.of(all.get(0).name()) : List.of();
    return new Dictionary(registry, "shop")
        .register(new TableVersion(id, new TableName("public", name), all, key));
  }

  /** Returns its SCN. Not every SCN reaches the journal, so these go up in tens. */
  long commit(Change... changes) {
    return commitAt("s1", changes);
  }

  long commitAt(String origin, Change... changes) {
    long previous = scn;
    scn += 10;
    ChunkCutter cutter =
        new ChunkCutter(
            CHUNK_BYTES,
            chunk ->
                journal.add(
                    new RoutedRecord(
                        origin, null, previous, List.of(new RoutedChunk(scn, chunk)))));
    cutter.begin(new Commit(7, 8, 9_000));
    Stream.of(changes).forEach(cutter::add);
    cutter.end();
    return scn;
  }

  /** Forgets all that was not committed, and reads the journal to its end. */
  void run() {
    restart();
    while (step()) {
      save();
    }
    save();
  }

  void restart() {
    FeedOptions options =
        new FeedOptions(
            selected.stream().sorted().toList().toString(),
            table -> selected.contains(table.table()),
            Duration.ofDays(1),
            maxRecordBytes,
            skipThrough);
    ledger = new Ledger();
    entries.forEach(ledger::restore);
    Progress progress = new Progress(ledger, options);
    publisher =
        new Publisher(
            new Topics("shop"),
            options,
            ledger,
            topic ->
                Optional.of(
                    topicIds.computeIfAbsent(topic, unused -> UUID.randomUUID().toString())),
            registry,
            Clock.systemUTC());
    reader = new JournalReader(progress, publisher);
    position = Math.toIntExact(progress.resume(oldest, publisher.renewDeletedTopics()));
  }

  boolean step() {
    if (position == journal.size()) {
      return false;
    }
    reader.read(position, journal.get(position));
    position++;
    return true;
  }

  void save() {
    committed.addAll(publisher.takeRecords());
    entries.putAll(ledger.takeChanges());
  }

  String error(String table) {
    return ledger.feed(new TableName("public", table)).error();
  }

  List<FeedRecord> records(String table) {
    return committed.stream()
        .filter(record -> record.topic().equals("shop.feed.public." + table))
        .toList();
  }

  /** Each record as its key, operation and rows, such as {@code 1 u 1,x>1,y}. */
  List<String> feed(String table) {
    return records(table).stream()
        .map(
            record -> {
              GenericRecord value = decode(record.value());
              return text(decode(record.key()))
                  + (value == null
                      ? " tombstone"
                      : " %s %s>%s"
                          .formatted(
                              value.get("op"),
                              text(value.get("before")),
                              text(value.get("after"))));
            })
        .toList();
  }

  Schema schema(byte[] bytes) {
    return registry.schema(ByteBuffer.wrap(bytes).getInt(1));
  }

  GenericRecord decode(byte[] bytes) {
    return bytes == null ? null : decode(bytes, schema(bytes));
  }

  GenericRecord decode(byte[] bytes, Schema as) {
    try {
      return new GenericDatumReader<GenericRecord>(schema(bytes), as)
          .read(null, DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(Object datum) {
    return datum instanceof GenericRecord row
        ? String.join(
            ",",
            row.getSchema().getFields().stream().map(field -> "" + row.get(field.pos())).toList())
        : "-";
  }
}
