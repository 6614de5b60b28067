package dev.hubcap.miner.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an undo keeps on disk, with more than fits its first block or table. */
class SpillTest {
  private static final int ROWS = 20_000;

  @Test
  void aSpoolReadsFromEitherEndAndIsThenEmpty() {
    List<StepSpool.Entry> entries =
        IntStream.range(0, ROWS)
            .mapToObj(
                n ->
                    new StepSpool.Entry(
                        n % 3,
                        n % 2 == 0,
                        new RowStep(n, null, Row.ofText("x".repeat(n % 200), null))))
            .toList();
    List<StepSpool.Entry> forwards = new ArrayList<>();
    List<StepSpool.Entry> backwards = new ArrayList<>();

    try (StepSpool spool = new StepSpool()) {
      entries.forEach(spool::add);
      spool.drain(forwards::add);
      entries.forEach(spool::add);
      spool.drainBackwards(backwards::add);
    }

    Collections.reverse(backwards);
    assertThat(forwards).isEqualTo(entries).isEqualTo(backwards);
  }

  @Test
  void touchedRowsGoByTheDatabasesEquality() {
    TableVersion table =
        new TableVersion(
            new TableName("public", "t"),
            List.of(new TableVersion.Column("id", "numeric", Equality.NUMBER)),
            List.of("id"));
    TouchedRows touched = new TouchedRows();

    IntStream.range(0, ROWS)
        .forEach(n -> touched.add(table, new RowStep(1, Row.ofText(2 * n + ".0"), null)));

    assertThat(
            IntStream.range(0, 2 * ROWS)
                .filter(n -> touched.meets(table, new RowStep(2, null, Row.ofText(n + ".00")))))
        .hasSize(ROWS)
        .allMatch(n -> n % 2 == 0);
  }
}
