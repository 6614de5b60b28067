package dev.hubcap.cli.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnusedVersionsTest {
  private static final Row ROW = Row.ofText("1");

  private final UnusedVersions unused = new UnusedVersions(versions());

  @Test
  void everyKindOfChangeUsesItsTables() {
    unused.noteLive(List.of(version(1)));
    unused.note(
        List.of(
            new Change.RowChange(2, null, ROW),
            new Change.Truncate(List.of(3), false),
            new Change.Ddl("DROP TABLE", List.of(new Change.DdlStep(4, true, "{}"))),
            new Change.Correction(5, ROW, null, ROW),
            new Change.RowReport(Change.Reason.MISSED, 6, ROW, null, null, 1),
            new Change.Ask(7, ROW, false),
            new Change.Conflict(8, ROW, "drift", "hub", "s1", null, null, null, null, null),
            new Change.Marker(9),
            new Change.Copying("s1", true)));

    assertThat(IntStream.range(0, 10).filter(unused::contains)).containsExactly(9);
  }

  @Test
  void rowsThatSpanChunksCountAlsoBesideAnotherSendingAndAfterACutOne() {
    List<Chunk> cut = largeRowOf(1);
    List<Chunk> first = largeRowOf(2);
    List<Chunk> second = largeRowOf(3);
    BiConsumer<Long, Chunk> reader = unused.topicReader();

    cut.subList(1, cut.size()).forEach(chunk -> reader.accept(1L, chunk));
    for (int index = 0; index < first.size(); index++) {
      reader.accept(1L, first.get(index));
      reader.accept(2L, second.get(index));
    }

    assertThat(first).hasSizeGreaterThan(2);
    assertThat(IntStream.of(1, 2, 3).filter(unused::contains)).containsExactly(1);
  }

  private static List<Chunk> largeRowOf(int table) {
    List<Chunk> chunks = new ArrayList<>();
    ChunkCutter cutter = new ChunkCutter(1_000, chunks::add);
    cutter.begin(new Commit(1, 1, 1));
    cutter.add(new Change.RowChange(table, null, Row.ofText("x".repeat(5_000))));
    cutter.end();
    return chunks;
  }

  private static Map<Integer, TableVersion> versions() {
    Map<Integer, TableVersion> all = new HashMap<>(Map.of(0, TableVersion.EVENTS));
    IntStream.range(1, 10).forEach(id -> all.put(id, version(id)));
    return all;
  }

  private static TableVersion version(int number) {
    return new TableVersion(
        new TableName("public", "t"),
        List.of(new TableVersion.Column("c" + number, "int")),
        List.of());
  }
}
