package dev.hubcap.miner.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.databases.replay.HubView;
import dev.hubcap.databases.replay.TablePast;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The snapshot was taken after SCN 10, and all that it holds was routed by SCN 20. */
class AgreedRowsTest {
  private static final List<Column> COLUMNS =
      List.of(new Column("id", "integer"), new Column("v", "text"));
  private static final List<TableVersion> TABLES =
      List.of(
          new TableVersion(new TableName("public", "keyed"), COLUMNS, List.of("id")),
          new TableVersion(new TableName("public", "bag"), COLUMNS, List.of()));
  private static final int KEYED = 0;
  private static final int BAG = 1;

  @Test
  void aHubCommitThatLosesItsConflictGivesWayThoughTheJournalIsSilent() {
    AgreedRows agreed = snapshot(Set.of(11L), row(1, "lost"), row(2, "quiet"));

    agreed.addSentToHub(
        record(
            RoutedRecord.ROUTER,
            11,
            new Change.Correction(KEYED, Row.ofText("1"), row(1, "lost"), row(1, "won"))));

    assertThat(rows(agreed, KEYED)).containsExactlyInAnyOrder(row(1, "won"), row(2, "quiet"));
  }

  @Test
  void theLastWordUpToTheBaselinesScnStands() {
    AgreedRows agreed = snapshot(Set.of(), row(1, "a"), row(2, "a"));

    agreed.addJournal(record("s1", 13, new Change.RowChange(KEYED, row(1, "b"), row(3, "moved"))));
    agreed.addJournal(record("s1", 21, new Change.RowChange(KEYED, row(2, "a"), null)));
    agreed.addSentToHub(
        record(
            RoutedRecord.ROUTER,
            12,
            new Change.Correction(KEYED, Row.ofText("1"), row(1, "a"), row(1, "b"))));

    assertThat(rows(agreed, KEYED)).containsExactlyInAnyOrder(row(2, "a"), row(3, "moved"));
  }

  @Test
  void aBagTakesOnlyWhatTheSnapshotLacks() {
    AgreedRows agreed = snapshot(Set.of(12L), row(1, "twin"), row(1, "twin"), row(2, "held"));

    agreed.addJournal(record("s1", 11, new Change.RowChange(BAG, row(1, "twin"), row(1, "new"))));
    agreed.addJournal(record("hub", 12, new Change.RowChange(BAG, null, row(2, "held"))));

    assertThat(rows(agreed, BAG))
        .containsExactlyInAnyOrder(row(1, "twin"), row(1, "new"), row(2, "held"));
  }

  @Test
  void aDeleteThatMissesInABagDoesNotCancelALaterInsert() {
    AgreedRows agreed = snapshot(Set.of(11L));

    agreed.addJournal(record("hub", 11, new Change.RowChange(BAG, row(1, "x"), null)));
    agreed.addJournal(record("s1", 12, new Change.RowChange(BAG, row(1, "x"), null)));
    agreed.addJournal(record("s1", 13, new Change.RowChange(BAG, null, row(1, "x"))));

    assertThat(rows(agreed, BAG)).containsExactly(row(1, "x"));
  }

  @Test
  void aTruncationMeanwhileCallsForAnotherSnapshot() {
    AgreedRows agreed = snapshot(Set.of());

    agreed.addJournal(record("s1", 10, new Change.Truncate(List.of(BAG), false)));
    assertThat(agreed.obstacle()).isEmpty();
    agreed.addJournal(record("s1", 11, new Change.Truncate(List.of(BAG), false)));
    assertThat(agreed.obstacle()).contains("DDL or TRUNCATE ran");
  }

  private static Row row(int id, String value) {
    return Row.ofText(Integer.toString(id), value);
  }

  private static List<Row> rows(AgreedRows agreed, int table) {
    List<Row> rows = new ArrayList<>();
    agreed.forEach(TABLES.get(table), rows::add);
    return rows;
  }

  private static RoutedRecord record(String origin, long scn, Change change) {
    List<RoutedChunk> chunks = new ArrayList<>();
    ChunkCutter cutter = new ChunkCutter(1_000, chunk -> chunks.add(new RoutedChunk(scn, chunk)));
    cutter.begin(new Commit(scn, scn, scn));
    cutter.add(change);
    cutter.end();
    return new RoutedRecord(origin, origin.equals("s1") ? Tag.ofBit(0) : null, 0, chunks);
  }

  private static AgreedRows snapshot(Set<Long> held, Row... rows) {
    return new AgreedRows(new Snapshot(held, List.of(rows)), 10, 20, TABLES::get);
  }

  private record Snapshot(Set<Long> held, List<Row> rows) implements HubView {
    @Override
    public List<TableVersion> tables() {
      return TABLES;
    }

    @Override
    public TablePast past(TableVersion table) {
      return new TablePast(List.of(), List.of(), List.of(), Map.of());
    }

    @Override
    public List<String> droppedTables() {
      return List.of();
    }

    @Override
    public boolean hasParked() {
      return false;
    }

    @Override
    public boolean holds(boolean fromHub, long scn, Commit commit) {
      return held.contains(scn);
    }

    @Override
    public List<Change.Ddl> beforeRows() {
      return List.of();
    }

    @Override
    public void readRows(TableVersion table, Consumer<Row> reader) {
      rows.forEach(reader);
    }

    @Override
    public List<Change.Ddl> afterRows() {
      return List.of();
    }

    @Override
    public void close() {}
  }
}
