package dev.hubcap.router;

import static dev.hubcap.router.Bench.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import org.junit.jupiter.api.Test;

/** The hub has added column b, and s1 writes the row before it has heard of that. */
class AddedColumnTest {
  private final Bench bench = new Bench(2);
  private final int narrow = bench.table("grown", Equality.EXACT, "a");
  private final int wide = bench.table("grown", Equality.EXACT, "a", "b");

  @Test
  void olderVersionLeavesTheNewColumnAlone() {
    bench.commit("hub", 1, new Change.RowChange(wide, row("1", "0", null), row("1", "0", "hub")));
    bench.commit("s1", 2, new Change.RowChange(narrow, row("1", "0"), row("1", "s1")));

    assertThat(bench.conflicts()).isEmpty();
    assertThat(bench.last("s2"))
        .isEqualTo(new Change.RowChange(narrow, row("1", "0"), row("1", "s1")));
    missAt("s2", null, 2);
    assertThat(bench.last("s2"))
        .isEqualTo(new Change.Correction(wide, row("1"), null, row("1", "s1", "hub")));
  }

  @Test
  void newerVersionMergesWithAnOlderOneInTheWindow() {
    bench.commit("s1", 1, new Change.RowChange(narrow, row("1", "0"), row("1", "s1")));
    bench.restart();
    bench.commit(
        "hub", 2, new Change.RowChange(wide, row("1", "0", "default"), row("1", "0", "hub")));

    assertThat(bench.last("s2"))
        .isEqualTo(new Change.RowChange(wide, row("1", "s1", "default"), row("1", "s1", "hub")));
    assertThat(bench.last("hub"))
        .isEqualTo(
            new Change.Correction(wide, row("1"), row("1", "0", "hub"), row("1", "s1", "hub")));
  }

  @Test
  void deleteThatLosesGetsTheRowBackWithTheNewColumn() {
    bench.commit("hub", 2, new Change.RowChange(wide, row("1", "0", null), row("1", "hub", "hub")));
    bench.commit("s1", 1, new Change.RowChange(narrow, row("1", "0"), null));

    assertThat(bench.last("s1"))
        .isEqualTo(new Change.Correction(wide, row("1"), null, row("1", "hub", "hub")));
  }

  @Test
  void correctionInTheOlderVersionDoesNotAnswerAMissInTheNewer() {
    bench.commit("hub", 2, new Change.RowChange(wide, null, row("1", "hub", "hub")));
    bench.commit("s1", 1, new Change.RowChange(narrow, null, row("1", "s1")));
    bench.restart();

    missAt("s1", row("1", "s1", null), 1);

    assertThat(bench.last("s1"))
        .isEqualTo(
            new Change.Correction(wide, row("1"), row("1", "s1", null), row("1", "hub", "hub")));
  }

  private void missAt(String node, Row found, long scn) {
    bench.commit(
        node,
        9,
        new Change.RowReport(
            Change.Reason.MISSED, wide, row("1"), found, row("1", "hub", "hub"), scn),
        new Change.Marker(scn));
  }
}
