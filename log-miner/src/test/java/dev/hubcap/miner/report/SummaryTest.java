package dev.hubcap.miner.report;

import static dev.hubcap.miner.Samples.ORDERS;
import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.insert;
import static dev.hubcap.miner.Samples.minute;
import static dev.hubcap.miner.Samples.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class SummaryTest {
  private final Summary summary = new Summary(ZoneId.of("Asia/Kolkata"));

  @Test
  void sumsUpByLocalHourThoughANodeGoesBackInTime() {
    summary.add(at(1, minute(0), insert(1)));
    summary.add(at(2, minute(100), insert(2)));
    summary.add(at(3, minute(0) + 5, new Change.RowChange(0, order(1, "1.00"), order(1, "2.00"))));
    summary.add(at(3, minute(0) + 5, new Change.RowChange(1, order(1, "2.00"), null)));
    summary.add(at(4, minute(0) + 1_000_000, new Change.Truncate(List.of(2), false)));

    assertThat(print(Format.TABLE))
        .contains(
            "Changes: 5   Transactions: 4   Bytes: 25",
            "Peak: 3 in the second 2026-03-01 17:30:00+05:30, and 4 in the minute 2026-03-01 17:30+05:30",
            """
            TABLE         CHANGES  BYTES
            public.sales        4     25  ##############################
            stock.lines         1      0  ########
            """,
            """
            2026-03-01 17:00+05:30        4     20  ##############################
            2026-03-01 18:00+05:30        0      0
            2026-03-01 19:00+05:30        1      5  ########
            """,
            "(not recorded)        5     25",
            "public.sales id=1        3     20")
        .doesNotContain("id=2");
    assertThat(print(Format.JSON))
        .contains(
            "{\"by\":\"operation\",\"value\":\"INSERT\",\"changes\":2,\"bytes\":10,\"exact\":true}\n",
            "{\"by\":\"peak second\",\"value\":\"2026-03-01T12:00:00Z\",\"changes\":3,");
  }

  @Test
  void aLongHistoryKeepsItsEarlyPeakAndIsChartedByDay() {
    summary.add(at(1, minute(0), insert(0)));
    for (int hour = 0; hour < 24 * 50; hour++) {
      summary.add(at(hour + 1, minute(60L * hour), insert(hour)));
    }
    assertThat(print(Format.TABLE))
        .contains("Peak: 2 in the second 2026-03-01 17:30:00")
        .containsPattern("\n2026-03-02 +24 ");
  }

  @Test
  void aBusyRowIsFoundAmongMoreRowsThanFitAndALateOneIsMarked() {
    BusyRows rows = new BusyRows(20_000);
    for (int step = 0; step < 50_000; step++) {
      Row key =
          Row.ofText(
              step % 10 == 0 ? "early" : step > 40_000 && step % 10 == 1 ? "late" : "once " + step);
      rows.add(ORDERS, key, key, 1);
    }
    assertThat(rows.top(10))
        .map(row -> row.key + " " + row.tally.changes + " " + (row.missedAtMost == 0))
        .containsExactly("(early) 5000 true", "(late) 1000 false");
  }

  @Test
  void nothingSumsUpToZero() {
    assertThat(print(Format.TABLE)).isEqualTo("Changes: 0   Transactions: 0   Bytes: 0\n");
  }

  private String print(Format format) {
    StringWriter out = new StringWriter();
    new SummaryReport(summary, new PrintWriter(out)).print(format);
    return out.toString();
  }
}
