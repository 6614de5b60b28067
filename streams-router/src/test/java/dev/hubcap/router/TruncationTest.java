package dev.hubcap.router;

import static dev.hubcap.router.Bench.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TruncationTest {
  private static final Row UPDATED = row("1", "updated", "0");

  private final Bench bench = new Bench(2);

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void laterCommitWinsInEitherRoutingOrder(boolean updateIsLater, boolean updateIsRoutedFirst) {
    Runnable update =
        () ->
            bench.commit(
                "s1",
                updateIsLater ? 3 : 1,
                new Change.RowChange(bench.item, row("1", "0", "0"), UPDATED));
    Runnable truncate =
        () -> bench.commit("s2", 2, new Change.Truncate(List.of(bench.item), false));

    (updateIsRoutedFirst ? List.of(update, truncate) : List.of(truncate, update))
        .forEach(Runnable::run);

    Row winner = updateIsLater ? UPDATED : null;
    for (String node : List.of("hub", "s1", "s2")) {
      assertThat(lastWordTo(node)).as(node).isEqualTo(winner);
    }
    assertThat(bench.conflicts())
        .extracting(Change.Conflict::kind, Change.Conflict::result)
        .containsExactly(tuple(updateIsRoutedFirst ? "truncate/write" : "update/truncate", winner));
  }

  @Test
  void writeThatTheTruncatingNodeHadAppliedIsNoConflict() {
    bench.commit("s1", 3, bench.insert("1"));
    bench.mark("s2");

    bench.commit("s2", 2, new Change.Truncate(List.of(bench.item), false));

    assertThat(bench.last("hub")).isInstanceOf(Change.Truncate.class);
    assertThat(bench.conflicts()).isEmpty();
  }

  /** What the node's topic last says the row should be. A node that is told nothing truncated. */
  private Row lastWordTo(String node) {
    Change last = bench.topic(node).isEmpty() ? null : bench.last(node);
    if (last instanceof Change.Correction correction) {
      return correction.agreed();
    }
    return last instanceof Change.RowChange change ? change.after() : null;
  }
}
