package dev.hubcap.apply;

import static dev.hubcap.apply.Records.TABLE;
import static dev.hubcap.apply.Records.change;
import static dev.hubcap.apply.Records.row;
import static dev.hubcap.apply.Records.whole;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ParkingTest {
  private final RecordingTarget node = new RecordingTarget();
  private final Applier applier = new Applier(node, Records.DICTIONARY, new Refusals(true));

  @Test
  void refusedTransactionIsParkedWholeAndItsNeighboursGoIn() {
    failBadRow(NodeException.Kind.REFUSED, Integer.MAX_VALUE);

    applyThree(applier);

    assertThat(node.rows).containsOnlyKeys("1", "4");
    assertThat(node.parked)
        .isEqualTo(Map.of(2L, List.of(change(null, "2 good 0"), change(null, "3 bad 0"))));
    assertThat(node.reports)
        .contains(
            report(Change.Reason.PARKED, "2", null, 2), report(Change.Reason.PARKED, "3", null, 2));
  }

  @Test
  void singleRefusalMayBeARaceAndIsNotBelieved() {
    failBadRow(NodeException.Kind.REFUSED, 1);

    applier.apply(0, whole(1, change(null, "3 bad 0")));
    applier.commit();

    assertThat(node.rows).containsOnlyKeys("3");
    assertThat(node.parked).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAVAILABLE", "CONTENDED"})
  void passingFaultIsNeverParked(NodeException.Kind kind) {
    failBadRow(kind, Integer.MAX_VALUE);

    assertThatThrownBy(() -> applyThree(applier)).isInstanceOf(NodeException.class);
    assertThat(node.parked).isEmpty();
    assertThat(node.progress().scn()).isLessThan(2);
  }

  @Test
  void nodeThatMayNotParkHaltsAtTheRefusedTransaction() {
    failBadRow(NodeException.Kind.REFUSED, Integer.MAX_VALUE);

    assertThatThrownBy(() -> applyThree(new Applier(node, Records.DICTIONARY, new Refusals(false))))
        .isInstanceOf(Refusals.Halt.class)
        .hasMessage("Cannot apply SCN 2. The row is bad.");
    assertThat(node.rows).containsOnlyKeys("1");
  }

  @Test
  void refusedTruncationHaltsSinceItCannotWaitItsTurn() {
    applier.apply(0, whole(1, new Change.Truncate(List.of(TABLE), false)));

    assertThatThrownBy(applier::commit).isInstanceOf(Refusals.Halt.class);
    assertThat(node.progress().scn()).isZero();
    assertThat(node.halt).isEqualTo(new ErrorQueue.Halt(1, false));
  }

  @Test
  void largeTransactionThatEndsInDdlHaltsWithNoRowReportedAndADiscardKeepsItsRows() {
    List<RoutedRecord> records =
        Records.cut(
            1,
            16,
            change(null, "1 first 0"),
            change(null, "2 second 0"),
            new Change.Ddl("DROP TABLE", List.of()));
    assertThat(records).hasSizeGreaterThan(1);
    Refusals refusals = new Refusals(true);
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> applyAll(records, refusals)).isInstanceOf(NodeException.class);
    }
    assertThatThrownBy(() -> applyAll(records, refusals)).isInstanceOf(Refusals.Halt.class);
    assertThat(node.reports).isEmpty();
    assertThat(node.parked.get(1L)).hasSize(3);

    node.halt = new ErrorQueue.Halt(1, true);
    applyAll(records, new Refusals(true));

    assertThat(node.rows).containsOnlyKeys("1", "2");
    assertThat(node.halt).isNull();
  }

  private void applyAll(List<RoutedRecord> records, Refusals refusals) {
    try (Applier session = new Applier(node, Records.DICTIONARY, refusals)) {
      for (int offset = 0; offset < records.size(); offset++) {
        session.apply(offset, records.get(offset));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"false,RETRIED", "true,DISCARDED"})
  void requestReportsTheRowsAsTheyAreNowAndWritesNone(boolean discard, Change.Reason reason) {
    failBadRow(NodeException.Kind.REFUSED, Integer.MAX_VALUE);
    applyThree(applier);
    node.constraint = row -> {};
    node.rows.put("2", row("2 local 0"));
    node.reports.clear();
    node.request = new ErrorQueue.Request(discard, List.of(2L));

    applier.serveRequests();

    assertThat(node.reports)
        .containsExactly(report(reason, "2", "2 local 0", 3), report(reason, "3", null, 3));
    assertThat(node.rows).containsOnlyKeys("1", "2", "4");
    assertThat(node.parked).isEmpty();
  }

  private static Change report(Change.Reason reason, String key, String found, long scn) {
    return new Change.RowReport(reason, TABLE, row(key), row(found), null, scn);
  }

  private static void applyThree(Applier applier) {
    applier.apply(0, whole(1, change(null, "1 good 0")));
    applier.apply(1, whole(2, change(null, "2 good 0"), change(null, "3 bad 0")));
    applier.apply(2, whole(3, change(null, "4 good 0")));
    applier.commit();
  }

  private void failBadRow(NodeException.Kind kind, int times) {
    int[] left = {times};
    node.constraint =
        row -> {
          if (row.text(1).equals("bad") && left[0]-- > 0) {
            throw new NodeException(kind, "The row is bad.", null);
          }
        };
  }
}
