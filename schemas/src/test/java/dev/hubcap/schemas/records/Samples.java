package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.Tag;
import java.util.ArrayList;
import java.util.List;

/** Changes and chunks for tests. No two fields of a change are equal, so that a swap shows. */
final class Samples {
  static final Commit COMMIT = new Commit(1L << 40, 4_000_000_000L, 1_700_000_000_000_000L, "zoë");
  static final List<Change> EVERY_KIND =
      List.of(
          new Change.RowChange(
              1, Row.ofText("a", null, ""), Row.ofText("é"), List.of(2, 3), List.of(List.of(0, 1))),
          new Change.RowChange(1, null, Row.ofText()),
          new Change.Truncate(List.of(4, 5), true),
          new Change.Ddl("DROP TABLE", List.of(new Change.DdlStep(6, true, "{}"))),
          new Change.Correction(7, Row.ofText("k"), Row.ofText("x"), null),
          new Change.RowReport(
              Change.Reason.DISCARDED, 8, Row.ofText("k"), null, Row.ofText("w"), 9),
          new Change.Ask(3, Row.ofText("7"), true),
          new Change.Marker(10),
          new Change.Copying("s2", true),
          new Change.Conflict(
              11,
              Row.ofText("k"),
              "update/delete",
              "latest",
              "s1",
              Row.ofText("b"),
              Row.ofText("i"),
              "hub",
              null,
              Row.ofText("r")));

  private Samples() {}

  static List<Chunk> cut(int targetBytes, List<Change> changes) {
    List<Chunk> chunks = new ArrayList<>();
    ChunkCutter cutter = new ChunkCutter(targetBytes, chunks::add);
    cutter.begin(COMMIT);
    changes.forEach(cutter::add);
    cutter.tag(Tag.ofBit(7));
    cutter.end();
    return chunks;
  }
}
