package dev.hubcap.apply;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Routed records for one table, with the columns id, a and b. */
final class Records {
  static final Dictionary DICTIONARY = new Dictionary(new MemorySchemaRegistry(), "test");
  static final int TABLE =
      DICTIONARY.register(
          new TableVersion(
              new TableName("public", "item"),
              Stream.of("id", "a", "b").map(name -> new TableVersion.Column(name, "text")).toList(),
              List.of("id")));

  private Records() {}

  /** Takes the values with spaces between them. Null is an absent row. */
  static Row row(String values) {
    return values == null ? null : Row.ofText(values.split(" ", -1));
  }

  static Change change(String before, String after) {
    return new Change.RowChange(TABLE, row(before), row(after));
  }

  /** A transaction that follows on the SCN before. */
  static RoutedRecord whole(long scn, Change... changes) {
    return cut(scn, 4_096, changes).get(0);
  }

  static List<RoutedRecord> cut(long scn, int chunkBytes, Change... changes) {
    List<RoutedRecord> records = new ArrayList<>();
    ChunkCutter cutter =
        new ChunkCutter(
            chunkBytes,
            chunk ->
                records.add(
                    new RoutedRecord("hub", null, scn - 1, List.of(new RoutedChunk(scn, chunk)))));
    cutter.begin(new Commit(scn, scn, 0));
    Stream.of(changes).forEach(cutter::add);
    cutter.end();
    return records;
  }
}
