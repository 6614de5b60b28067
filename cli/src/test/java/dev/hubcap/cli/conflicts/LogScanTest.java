package dev.hubcap.cli.conflicts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogScanTest {
  private static final Instant NOW = Instant.ofEpochSecond(4 * 60);
  private static final List<TableName> NAMES =
      List.of(new TableName("p", "a"), new TableName("p", "b"), new TableName("q", "a"));
  private static final Row LARGE = Row.ofText("x".repeat(5_000));

  private final List<RoutedRecord> topic = new ArrayList<>();
  private final List<LogEntry> listed = new ArrayList<>();

  /** SCN n commits in minute n, and its conflict spans several records. */
  @BeforeEach
  void writeTopic() {
    for (int table = 0; table < NAMES.size(); table++) {
      long scn = table + 1L;
      String origin = table == 1 ? "s2" : "s1";
      ChunkCutter cutter =
          new ChunkCutter(
              1_024,
              chunk ->
                  topic.add(
                      new RoutedRecord(
                          origin, null, scn - 1, List.of(new RoutedChunk(scn, chunk)))));
      cutter.begin(new Commit(scn, scn, scn * 60_000_000));
      cutter.add(
          new Change.Conflict(
              table, Row.ofText("1"), "drift", "hub", origin, null, LARGE, null, null, null));
      cutter.end();
    }
  }

  private List<String> scan(LogFilter filter) {
    LogScan scan =
        new LogScan(
            filter, id -> new TableVersion(NAMES.get(id), List.of(), List.of()), listed::add);
    for (RoutedRecord record : topic) {
      if (!scan.take(record)) {
        break;
      }
    }
    return scan.remarks();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *   |    | 0  | 3 | [1, 2, 3] | 3 conflicts.
          a   |    | 0  | 9 | [1, 3]    | 2 conflicts.
          p.a |    | 0  | 9 | [1]       | 1 conflict.
          p.* | s2 | 0  | 9 | [2]       | 1 conflict.
          *   |    | 2  | 9 | [2, 3]    | 2 conflicts.
          *   |    | 1m | 9 | [3]       | 1 conflict.
          *   | s1 | 0  | 1 | [1]       | 1 conflict; more follow beyond --limit.
          c   |    | 0  | 9 | []        | No conflicts.
          """)
  void filtersChooseEntries(
      String table, String origin, String since, long limit, String scns, String remark) {
    assertThat(scan(LogFilter.of(table, origin, since, limit, NOW))).containsExactly(remark);
    assertThat(listed.stream().map(LogEntry::scn).toList()).hasToString(scns);
    assertThat(listed).allMatch(entry -> LARGE.equals(entry.conflict().incoming()));
  }

  @Test
  void aTransactionThatRetentionCutIsLeftOutAndNamed() {
    topic.remove(0);
    assertThat(scan(LogFilter.of("*", null, "0", 9, NOW)))
        .containsExactly(
            "Retention has removed the start of SCN 1, so its conflicts are left out.",
            "2 conflicts.");
    assertThat(listed).extracting(LogEntry::scn).containsExactly(2L, 3L);
  }

  @ParameterizedTest
  @CsvSource({"yesterday, 1, --since", "99999999999999999999, 1, --since", "1, 0, --limit"})
  void wrongOptionsAreWrongUsage(String since, long limit, String option) {
    CommandException refusal =
        assertThrows(CommandException.class, () -> LogFilter.of("*", null, since, limit, NOW));
    assertThat(refusal.exitStatus()).isEqualTo(CommandException.WRONG_USAGE);
    assertThat(refusal).hasMessageStartingWith(option + ": expected");
  }
}
