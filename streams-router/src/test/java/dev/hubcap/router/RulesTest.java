package dev.hubcap.router;

import static dev.hubcap.router.Bench.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.router.rules.FlowRule;
import dev.hubcap.router.rules.Operation;
import dev.hubcap.router.rules.RuleBook;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ParkedAtRouter;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.RouterCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rows are (id, a, sum). Convergence under rules is the simulation's to show. */
class RulesTest {
  private static final Tag TAG = Tag.ofBit(7);
  private static final String FAILS_ON_ID_BAD = "int(id) >= 0";

  private final Bench bench = new Bench(2);

  private static FlowRule rule(
      String tag, String where, List<Operation> skip, FlowRule.Columns columns) {
    return new FlowRule(
        "rule", "public.item", null, tag, where, skip, null, columns, FlowRule.Renames.NONE);
  }

  private static FlowRule where(String condition) {
    return rule(null, condition, List.of(), FlowRule.Columns.NONE);
  }

  private static FlowRule dropA() {
    return rule(
        null, null, List.of(), new FlowRule.Columns(List.of("a"), Map.of(), Map.of(), null));
  }

  private void use(List<FlowRule> send, List<FlowRule> receive) {
    RuleBook book =
        new RuleBook(
            "hub",
            Map.of("s1", new RuleBook.Entry(Map.of(), send, receive)),
            List.of(bench.dictionary.version(bench.item)));
    bench.router.command(new RouterCommand.UseRules(book.toJson()), 0);
    bench.drain();
  }

  private void resolve(boolean discard) {
    bench.router.command(new RouterCommand.Resolve(parked().id(), discard), 0);
    while (bench.router.hasWork()) {
      bench.router.drain(1);
      bench.restart();
    }
  }

  private ParkedAtRouter parked() {
    assertThat(bench.router.state().parked()).hasSize(1);
    return bench.router.state().parked().get(0);
  }

  private int narrow() {
    return bench.dictionary.register(
        bench.dictionary.version(bench.item).keeping(column -> !column.name().equals("a")));
  }

  private void answer(Row found, Row defaults, String id) {
    bench.commit(
        "hub",
        0,
        new Change.RowReport(Change.Reason.ANSWER, bench.item, row(id), found, defaults, 0));
  }

  @Test
  void aRowThatEntersOrLeavesAShareArrivesAsAnInsertOrADelete() {
    use(List.of(), List.of(where("a == 'eu'")));
    bench.commit(
        "hub", 1, new Change.RowChange(bench.item, row("1", "us", "0"), row("1", "us", "1")));
    bench.commit(
        "hub", 2, new Change.RowChange(bench.item, row("1", "us", "1"), row("1", "eu", "1")));
    bench.commit(
        "s2", 3, new Change.RowChange(bench.item, row("1", "eu", "1"), row("1", "us", "2")));

    assertThat(bench.changes("s1"))
        .containsExactly(
            new Change.RowChange(bench.item, null, row("1", "eu", "1")),
            new Change.RowChange(bench.item, row("1", "eu", "1"), null));
    assertThat(bench.changes("journal")).hasSize(3);
  }

  @Test
  void aKeyChangeWithoutAColumnWaitsForTheHubAndKeepsItsValue() {
    use(List.of(), List.of(dropA()));
    bench.commit("s1", 1, new Change.RowChange(narrow(), row("1", "0"), row("2", "0")));
    assertThat(bench.changes("hub"))
        .containsExactly(
            new Change.Ask(narrow(), row("1"), false), new Change.Ask(narrow(), row("2"), false));
    assertThat(bench.changes("s2")).isEmpty();

    answer(row("1", "secret", "0"), null, "1");
    answer(null, null, "2");
    bench.restart();
    bench.mark("hub");

    assertThat(bench.changes("s2"))
        .containsExactly(
            new Change.RowChange(
                bench.item,
                row("1", "secret", "0"),
                row("2", "secret", "0"),
                List.of(2),
                List.of()));
    assertThat(bench.changes("s1")).isEmpty();
  }

  @Test
  void anUpdateWithoutAColumnCannotBringBackARow() {
    use(List.of(), List.of(dropA()));
    bench.commit("hub", 1, new Change.RowChange(bench.item, row("1", "secret", "0"), null));
    bench.commit("s1", 2, new Change.RowChange(narrow(), row("1", "0"), row("1", "5")));
    answer(null, null, "1");
    bench.mark("hub");

    assertThat(bench.changes("s2")).hasSize(1);
    assertThat(bench.last("s1"))
        .isEqualTo(new Change.Correction(narrow(), row("1"), row("1", "5"), null));
    assertThat(bench.conflicts())
        .singleElement()
        .extracting(Change.Conflict::incoming)
        .isEqualTo(row("1", null, "5"));
  }

  @Test
  void aRuleGoesOnHoldingForATableAndAColumnThatAreRenamed() {
    use(List.of(), List.of(dropA()));
    TableVersion item = bench.dictionary.version(bench.item);
    List<TableVersion.Column> columns = new ArrayList<>(item.columns());
    columns.set(1, new TableVersion.Column("a", "renamed", "text", Equality.EXACT));
    int renamed =
        bench.dictionary.register(
            new TableVersion(item.id(), new TableName("other", "name"), columns, item.key()));
    bench.commit("hub", 1, new Change.RowChange(renamed, null, row("1", "secret", "0")));

    assertThat(((Change.RowChange) bench.last("s1")).after()).isEqualTo(row("1", "0"));
  }

  @Test
  void soItDoesForATableThatIsMadeLater() {
    FlowRule later =
        new FlowRule(
            "rule",
            "public.later*",
            null,
            null,
            null,
            List.of(),
            null,
            dropA().columns(),
            FlowRule.Renames.NONE);
    use(List.of(), List.of(later));
    TableVersion made = bench.dictionary.version(bench.table("later", Equality.EXACT, "a"));
    bench.commit(
        "hub",
        1,
        new Change.Ddl(
            "CREATE TABLE",
            List.of(new Change.DdlStep(bench.dictionary.register(made), false, ""))));
    bench.restart();
    int renamed =
        bench.dictionary.register(
            new TableVersion(
                made.id(), new TableName("other", "name"), made.columns(), made.key()));
    bench.commit("hub", 2, new Change.RowChange(renamed, null, row("1", "secret")));

    assertThat(((Change.RowChange) bench.last("s1")).after()).isEqualTo(row("1"));
  }

  @Test
  void aRowThatComesIntoWhatIsSentIsAnUpdateIfTheHubHasIt() {
    use(List.of(where("a == 'final'")), List.of());
    bench.commit(
        "s1",
        1,
        new Change.RowChange(bench.item, row("1", "draft", "0"), row("1", "final", "0")),
        new Change.RowChange(bench.item, row("2", "draft", "0"), row("2", "final", "0")));
    answer(row("1", "draft", "0"), null, "1");
    answer(null, null, "2");
    bench.mark("hub");

    assertThat(bench.changes("s2"))
        .extracting(change -> ((Change.RowChange) change).before())
        .containsExactly(row("1", "draft", "0"), null);
    assertThat(bench.conflicts()).isEmpty();
  }

  @Test
  void aRowThatTheHubHasPurgedComesBackAndIsNotDeletedEverywhere() {
    RuleBook.Entry purging =
        new RuleBook.Entry(
            Map.of(),
            List.of(rule(null, null, List.of(Operation.DELETE), FlowRule.Columns.NONE)),
            List.of());
    bench.router.command(
        new RouterCommand.UseRules(new RuleBook("hub", Map.of("hub", purging), List.of()).toJson()),
        0);
    bench.commit("hub", 1, new Change.RowChange(bench.item, row("1", "0", "0"), null));
    bench.commit(
        "s1", 2, new Change.RowChange(bench.item, row("1", "0", "0"), row("1", "s1", "0")));
    bench.commit(
        "hub",
        3,
        new Change.RowReport(
            Change.Reason.MISSED, bench.item, row("1"), null, row("1", "s1", "0"), 1));

    assertThat(bench.changes("s2")).hasSize(1);
    assertThat(bench.last("hub"))
        .isEqualTo(new Change.Correction(bench.item, row("1"), null, row("1", "s1", "0")));
  }

  @Test
  void aLargeTransactionOnWhichARuleFailsIsKeptWholeFromThatNodeAlone() {
    use(List.of(), List.of(where(FAILS_ON_ID_BAD)));
    bench.large("hub", null, "1", "2", "bad").forEach(bench.router::accept);
    bench.commit("hub", 1, bench.insert("3"));

    assertThat(bench.insertedIds("s1")).containsExactly("3");
    assertThat(bench.insertedIds("s2")).containsExactly("1", "2", "bad", "3");
    resolve(false);
    assertThat(parked().key()).isEqualTo("(bad)");
    assertThat(parked().rows()).isEqualTo(3);
    assertThat(bench.changes("s1")).hasSize(1);

    use(List.of(), List.of(where("id != '2'")));
    resolve(false);

    assertThat(bench.router.state().parked()).isEmpty();
    assertThat(
            bench.changes("s1").stream()
                .skip(1)
                .map(change -> ((Change.Correction) change).agreed().text(0)))
        .containsExactly("1", "bad");
    assertThat(bench.topic("s1").stream().skip(1).map(RoutedRecord::lastScn).distinct()).hasSize(1);
  }

  @Test
  void theListOfParkedTransactionsStaysShortAndLosesNone() {
    use(List.of(), List.of(where(FAILS_ON_ID_BAD)));
    IntStream.range(0, 50)
        .forEach(number -> bench.commit("hub", number, bench.insert("bad" + number)));

    assertThat(bench.router.state().parked()).hasSize(20);
    assertThat(bench.router.state().parked().stream().mapToLong(ParkedAtRouter::transactions).sum())
        .isEqualTo(50);
  }

  @Test
  void aFailedSendRuleHoldsUpItsOriginUntilTheTransactionIsDiscarded() {
    use(List.of(where(FAILS_ON_ID_BAD)), List.of());
    Stream.of("1", "bad", "2")
        .forEach(id -> bench.router.accept(bench.whole("s1", bench.insert(id))));
    bench.commit("s2", 1, bench.insert("3"));
    resolve(false);
    assertThat(bench.insertedIds("hub")).containsExactlyInAnyOrder("1", "3");

    resolve(true);

    assertThat(bench.insertedIds("hub")).containsExactlyInAnyOrder("1", "3", "2");
  }

  @Test
  void aTruncationOfAPartIsNotPassedOn() {
    use(List.of(), List.of(where("a == 'eu'")));
    bench.commit("s1", 1, new Change.Truncate(List.of(bench.item), false));

    assertThat(bench.changes("hub")).isEmpty();
    assertThat(parked().message()).contains("would empty all of it elsewhere");
  }

  @Test
  void aTagIsSentOnlyWhereARuleNamesItAndOnlyForThatRulesTables() {
    use(
        List.of(rule("80", null, List.of(), FlowRule.Columns.NONE)),
        List.of(rule("80", null, List.of(Operation.INSERT), FlowRule.Columns.NONE)));
    Change elsewhere =
        new Change.RowChange(bench.table("other", Equality.EXACT), null, row("other"));
    bench.cut("s1", 1, 24, TAG, bench.insert("1"), elsewhere).forEach(bench.router::accept);
    bench.cut("s1", 2, 4_096, Tag.ofBit(6), bench.insert("2")).forEach(bench.router::accept);
    bench.cut("s2", 3, 4_096, TAG, bench.insert("3")).forEach(bench.router::accept);
    bench.drain();

    assertThat(bench.insertedIds("hub")).containsExactly("1");
    assertThat(bench.topic("journal"))
        .allMatch(record -> TAG.equals(record.chunks().get(0).chunk().userTag()));
  }
}
