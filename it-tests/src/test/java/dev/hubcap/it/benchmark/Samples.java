package dev.hubcap.it.benchmark;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RouterCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Transactions like the bulk workload's, for benchmarks that run without a database. */
public final class Samples {
  public static final int ROWS = 1_000;
  public static final TableVersion TABLE =
      new TableVersion(
          new TableName("public", "bulk"),
          Stream.of("id", "n", "pad", "at")
              .map(name -> new TableVersion.Column(name, "text"))
              .toList(),
          List.of("id"));

  private Samples() {}

  public static Row row(long id, long n) {
    return Row.ofText(
        Long.toString(id),
        Long.toString(n),
        Long.toHexString(id * 0x9E3779B97F4A7C15L | Long.MIN_VALUE).repeat(7).substring(0, 100),
        "2026-03-01 14:00:00.123456+00");
  }

  public static List<Change> inserts(int table, long firstId) {
    return IntStream.range(0, ROWS)
        .<Change>mapToObj(row -> new Change.RowChange(table, null, row(firstId + row, row)))
        .toList();
  }

  /** A small transaction that follows the one at the position before. */
  public static CaptureRecord captured(String origin, long position, List<Change> changes) {
    List<Chunk> chunks = new ArrayList<>();
    ChunkCutter cutter = new ChunkCutter(Chunk.TARGET_BYTES, chunks::add);
    cutter.begin(new Commit(position, position, position));
    changes.forEach(cutter::add);
    cutter.end();
    return new CaptureRecord(origin, 1, position - 1, chunks);
  }

  /** The hub, and then spokes from s1 on. */
  public static List<RouterCommand.Join> joins(int spokes) {
    return IntStream.rangeClosed(0, spokes)
        .mapToObj(
            node ->
                node == 0
                    ? new RouterCommand.Join("hub", null, 0)
                    : new RouterCommand.Join("s" + node, Tag.ofBit(node - 1), 0))
        .toList();
  }
}
