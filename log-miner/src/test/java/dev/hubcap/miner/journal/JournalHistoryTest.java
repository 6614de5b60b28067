package dev.hubcap.miner.journal;

import static dev.hubcap.miner.Samples.DICTIONARY;
import static dev.hubcap.miner.Samples.ORDERS;
import static dev.hubcap.miner.Samples.SALES;
import static dev.hubcap.miner.Samples.all;
import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.conflict;
import static dev.hubcap.miner.Samples.insert;
import static dev.hubcap.miner.Samples.minute;
import static dev.hubcap.miner.Samples.rename;
import static dev.hubcap.miner.Samples.scns;
import static dev.hubcap.miner.Samples.transaction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.miner.History;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JournalHistoryTest {
  private static final Change LARGE =
      new Change.RowChange(0, null, Row.ofText("9", "1.00", "x".repeat(300)));

  private final Log journal = new Log("shop.journal");
  private final Log conflicts = new Log("shop.conflicts");

  /**
   * As the router writes: whole transactions packed together, and a record for each other chunk.
   */
  private static final class Log implements RoutedLog {
    final List<RoutedRecord> records = new ArrayList<>();
    final String name;
    long lastScn;
    int next;

    Log(String name) {
      this.name = name;
    }

    void add(long scn, Change... changes) {
      ChunkCutter cutter = new ChunkCutter(100, chunk -> pack(new RoutedChunk(scn, chunk)));
      cutter.begin(transaction(scn, minute(scn)).commit());
      Stream.of(changes).forEach(cutter::add);
      cutter.end();
      lastScn = scn;
    }

    private void pack(RoutedChunk routed) {
      RoutedRecord last = records.isEmpty() ? null : records.get(records.size() - 1);
      boolean joins =
          routed.chunk().isWhole() && last != null && last.chunks().get(0).chunk().isWhole();
      List<RoutedChunk> chunks =
          new ArrayList<>(joins ? records.remove(records.size() - 1).chunks() : List.of());
      chunks.add(routed);
      records.add(new RoutedRecord("s1", Tag.ofBit(0), joins ? last.previous() : lastScn, chunks));
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public long lastScn() {
      return lastScn;
    }

    @Override
    public boolean seek(long scn) {
      next = (int) records.stream().filter(record -> record.lastScn() < scn).count();
      return next < records.size();
    }

    @Override
    public RoutedRecord next() {
      return records.get(next++);
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void route() {
    journal.add(1, insert(1));
    journal.add(2, insert(2));
    conflicts.add(2, conflict(2));
    conflicts.add(4, conflict(4));
    journal.add(5, insert(5), LARGE);
    journal.add(6, rename());
  }

  @Test
  void conflictsFollowTheirTransactionsChangesAndLargeRowsAreJoined() {
    assertThat(all(open().read(Span.ALL)))
        .containsExactly(
            at(1, insert(1)),
            at(2, insert(2)),
            at(2, conflict(2)),
            at(4, conflict(4)),
            at(5, insert(5)),
            at(5, LARGE),
            at(6, rename()));
    assertThat(open().held()).isEqualTo(new ScnRange(1, 7));
  }

  @Test
  void everySpanGivesJustItsChanges() {
    History history = open();
    List<Long> all = scns(history.read(Span.ALL));
    for (long first = 1; first <= 8; first++) {
      for (long last = first - 1; last <= 7; last++) {
        Span span = Span.of(first, last);
        List<Long> expected = all.stream().filter(scn -> span.contains(scn, 0)).toList();
        assertThat(scns(history.read(span))).as("%s", span).isEqualTo(expected);
        assertThat(scns(history.read(Span.during(minute(first), minute(last)))))
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void whatFollowsTheRoutersReportIsLeftOut() {
    journal.add(8, insert(8));
    journal.add(9, LARGE);
    journal.records.remove(journal.records.size() - 1);
    journal.lastScn = 6;
    assertThat(scns(open().read(Span.from(6)))).containsExactly(6L);
  }

  @Test
  void historyBeginsWhereBothLogsAreWhole() {
    conflicts.records.clear();
    assertThat(open().held().first()).isEqualTo(5);
    journal.records.subList(0, 2).clear();
    assertThat(scns(open().read(Span.ALL))).containsExactly(6L);
    for (Span tooEarly : List.of(Span.from(5), Span.during(minute(5), minute(9)))) {
      assertThatThrownBy(() -> open().read(tooEarly)).hasMessageContaining("begins at SCN 6");
    }
  }

  @Test
  void aRecordThatIsGoneIsNamed() {
    for (int gone = 0; gone < journal.records.size() - 1; gone++) {
      History history = open();
      RoutedRecord removed = journal.records.remove(gone);
      assertThatThrownBy(() -> all(history.read(Span.ALL)))
          .as("record %d", gone)
          .hasMessageContaining("shop.journal lacks changes of SCN");
      journal.records.add(gone, removed);
    }
  }

  @Test
  void renamesComeFromTheJournalWhereTheRegistryCannotListThem() {
    assertThat(open().renames().namesOf(ORDERS)).contains(SALES.name());
  }

  private History open() {
    JournalHistory.Versions versions =
        new JournalHistory.Versions() {
          @Override
          public TableVersion version(int id) {
            return DICTIONARY.get(id);
          }

          @Override
          public Optional<List<TableVersion>> all() {
            return Optional.empty();
          }
        };
    return new JournalHistory(MemoryHistory.SHOP, 7, journal, conflicts, versions, Instant.EPOCH);
  }
}
