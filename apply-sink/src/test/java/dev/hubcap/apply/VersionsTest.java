package dev.hubcap.apply;

import static dev.hubcap.apply.Records.DICTIONARY;
import static dev.hubcap.apply.Records.TABLE;
import static dev.hubcap.apply.Records.change;
import static dev.hubcap.apply.Records.row;
import static dev.hubcap.apply.Records.whole;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Changes and asks that come in another version than the node's own. */
class VersionsTest {
  private final RecordingTarget node = new RecordingTarget();
  private final Applier applier = new Applier(node, DICTIONARY, new Refusals(true));

  @Test
  void droppedColumnIsLeftOutAndTheAdditiveOneBehindItStillMoves() {
    node.rows.put("1", row("1 a 10"));
    int old = version("id", "dropped", "a", "b");

    applier.apply(
        0,
        whole(
            1,
            new Change.RowChange(
                old, row("1 x a 0"), row("1 y a 5"), List.of(3), List.of(List.of(1, 2)))));
    applier.commit();

    assertThat(node.rows.get("1")).isEqualTo(row("1 a 15"));
    assertThat(node.reports)
        .contains(
            new Change.RowReport(
                Change.Reason.MISSED, TABLE, row("1"), row("1 a 15"), row("1 a 5"), 1));
  }

  @Test
  void asksAreAnsweredInOrderAfterEarlierRowsAndEachWithDefaultsOfItsOwn() {
    int narrow = version("id", "a");

    applier.apply(0, whole(1, change(null, "1 a b")));
    applier.apply(
        1,
        whole(
            2,
            new Change.Ask(narrow, row("2"), true),
            new Change.Ask(narrow, row("1"), false),
            new Change.Ask(narrow, row("2"), true)));
    applier.commit();

    assertThat(node.reports)
        .containsExactly(
            answer("2", null, Row.ofText(null, null, "new0")),
            answer("1", "1 a b", null),
            answer("2", null, Row.ofText(null, null, "new1")),
            new Change.Marker(2));
  }

  private static Change answer(String key, String found, Row wanted) {
    return new Change.RowReport(Change.Reason.ANSWER, TABLE, row(key), row(found), wanted, 2);
  }

  private static int version(String... columns) {
    return DICTIONARY.register(
        new TableVersion(
            new TableName("public", "item"),
            Stream.of(columns).map(name -> new TableVersion.Column(name, "text")).toList(),
            List.of("id")));
  }
}
