package dev.hubcap.apply;

import static dev.hubcap.apply.Records.TABLE;
import static dev.hubcap.apply.Records.change;
import static dev.hubcap.apply.Records.row;
import static dev.hubcap.apply.Records.whole;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareAndSetTest {
  private final RecordingTarget node = new RecordingTarget();
  private final Applier applier = new Applier(node, Records.DICTIONARY, new Refusals(true));

  @ParameterizedTest
  @CsvSource({
    // The row held, the expected one, the next one, and the row after a change and a correction.
    "1 x 5,   1 x 5, 1 y 7,   1 y 7,   1 y 7",
    "1 x 50,  1 x 5, 1 y 7,   1 y 52,  1 x 50",
    "1 z 0.5, 1 x 5, 1 y 7,   1 z 2.5, 1 z 0.5",
    "1 x NaN, 1 x 5, 1 y 7,   1 y NaN, 1 x NaN",
    "1 z 5,   1 x 5,      ,   1 z 5,   1 z 5",
    "1 z 5,        , 1 y 7,   1 z 5,   1 z 5",
    "     ,   1 x 5, 1 y 7,        ,",
  })
  void changeSetsWhatItCanAndCorrectionAllOrNothing(
      String held, String expected, String next, String changed, String corrected) {
    assertThat(
            new Message(1, false, row("1"), row(expected), row(next), List.of(2), List.of())
                .appliedTo(row(held)))
        .isEqualTo(row(changed));
    assertThat(
            new Message(1, true, row("1"), row(expected), row(next), List.of(2), List.of())
                .appliedTo(row(held)))
        .isEqualTo(row(corrected));
  }

  @Test
  void batchWritesARowOnceAndCommitsOnce() {
    applyTogether(change(null, "1 a 0"), change("1 a 0", "1 b 0"), change("1 b 0", "2 c 0"));

    assertThat(node.written)
        .containsExactly(new TableWriter.Writes(List.of(), List.of(), List.of(row("2 c 0"))));
    assertThat(node.commits).containsExactly(3L);
    assertThat(node.reports).containsExactly(new Change.Marker(3));
  }

  @Test
  void foldingTakesEachStepAndNotTheFirstExpectedAndTheLastNew() {
    node.rows.put("1", row("1 local 0"));

    applyTogether(
        change("1 a 0", "1 b 0"),
        new Change.Correction(TABLE, row("1"), row("1 local 0"), row("1 c 0")));

    assertThat(node.rows.values()).containsExactly(row("1 c 0"));
    assertThat(node.reports).containsExactly(new Change.Marker(2));
  }

  @Test
  void rowThatMissesTwiceIsReportedOnceBeforeTheMarker() {
    node.rows.put("1", row("1 local 0"));

    applyTogether(change("1 a 0", "1 b 1"), change("1 b 1", "1 c 2"));

    assertThat(node.reports)
        .containsExactly(
            new Change.RowReport(
                Change.Reason.MISSED, TABLE, row("1"), row("1 local 2"), row("1 c 2"), 2),
            new Change.Marker(2));
  }

  private void applyTogether(Change... transactions) {
    for (int offset = 0; offset < transactions.length; offset++) {
      applier.apply(offset, whole(offset + 1L, transactions[offset]));
    }
    applier.commit();
  }
}
