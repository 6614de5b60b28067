package dev.hubcap.router;

import static dev.hubcap.router.Bench.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.WireCodec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {
  private static final int KAFKA_LIMIT_BYTES = 1024 * 1024;

  private final Bench bench = new Bench(2);

  @ParameterizedTest
  @CsvSource({
    "NUMBER,1.0,1.00,1",
    "CASELESS,Ärger,äRGER,1",
    "PADDED,'a ',a,1",
    "EXACT,1.0,1.00,0",
    "NUMBER,10,1,0"
  })
  void keysThatTheDatabaseTakesForOneAreOneRow(
      Equality equality, String one, String other, int conflicts) {
    int table = bench.table("keyed", equality, "a");

    bench.commit("s1", 1, new Change.RowChange(table, null, row(one, "first")));
    bench.commit("s2", 2, new Change.RowChange(table, null, row(other, "second")));

    assertThat(bench.conflicts()).hasSize(conflicts);
    assertThat(bench.last("hub"))
        .isEqualTo(
            new Change.RowChange(
                table, conflicts == 0 ? null : row(one, "first"), row(other, "second")));
  }

  @Test
  void rowsOverAMegabyteAreKeptAndSentInSmallerParts() {
    Row earlier = row("1", "e".repeat(3 * KAFKA_LIMIT_BYTES), "0");
    Row later = row("1", "l".repeat(2 * KAFKA_LIMIT_BYTES), "0");

    bench.commit("s1", 2, new Change.RowChange(bench.item, null, later));
    bench.restart();
    bench.commit("s2", 1, new Change.RowChange(bench.item, null, earlier));

    assertThat(bench.last("s2").equals(new Change.Correction(bench.item, row("1"), earlier, later)))
        .as("s2 is corrected to the later row")
        .isTrue();
    assertThat(bench.disk.values().stream().map(value -> value.length))
        .hasSizeGreaterThan(8)
        .allMatch(size -> size < KAFKA_LIMIT_BYTES);
    WireCodec<RoutedRecord> codec = new WireCodec<>(RoutedRecord.FORMAT, bench.registry);
    for (String topic : List.of("hub", "s2", "journal", "conflicts")) {
      assertThat(bench.topic(topic).stream().map(record -> codec.encode(topic, record).length))
          .isNotEmpty()
          .allMatch(size -> size < KAFKA_LIMIT_BYTES);
    }
  }

  @Test
  void largeRowThatShrankLeavesNoPartsBehind() {
    Row large = row("1", "x".repeat(KAFKA_LIMIT_BYTES), "0");
    bench.commit("hub", 1, new Change.RowChange(bench.item, null, large));
    bench.commit("hub", 2, new Change.RowChange(bench.item, large, row("1", "small", "0")));

    bench.mark("s1");
    assertThat(bench.router.state().window().rows()).isEqualTo(1);
    bench.mark("s2");

    assertThat(bench.disk.keySet()).isEmpty();
  }

  @Test
  void repairFromANodeThatStillAwaitsACheckKeepsTheAgreedRow() {
    Row zero = row("1", "0", "0");
    Row one = row("1", "0", "1");
    bench.commit("hub", 1, new Change.RowChange(bench.item, zero, one));
    bench.commit("hub", 2, new Change.RowChange(bench.item, one, zero));
    bench.commit("s1", 3, new Change.RowChange(bench.item, zero, row("1", "s1", "0")));
    // The hub's two steps leave s1 with a wrong row, and the check for that is on its way.
    Row wrong = row("1", "wrong", "0");
    bench.commit(
        "s1",
        4,
        new Change.RowReport(Change.Reason.MISSED, bench.item, row("1"), wrong, zero, 2),
        new Change.Marker(2));

    bench.commit(
        "s1", 5, new Change.RowReport(Change.Reason.REPAIR, bench.item, row("1"), wrong, null, 2));

    Row agreed = row("1", "s1", "0");
    assertThat(bench.last("hub"))
        .isEqualTo(new Change.Correction(bench.item, row("1"), agreed, agreed));
  }
}
