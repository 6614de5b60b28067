package dev.hubcap.miner.filter;

import static dev.hubcap.miner.Samples.DICTIONARY;
import static dev.hubcap.miner.Samples.ORDERS;
import static dev.hubcap.miner.Samples.all;
import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.conflict;
import static dev.hubcap.miner.Samples.insert;
import static dev.hubcap.miner.Samples.order;
import static dev.hubcap.miner.Samples.rename;
import static dev.hubcap.miner.Samples.scns;
import static dev.hubcap.miner.Samples.transaction;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.History;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Span;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
  private static final History HISTORY =
      MemoryHistory.of(
          List.of(
              at(1, new Change.RowChange(0, null, Row.ofText("7", "10.00", "it's 100%"))),
              at(2, new Change.RowChange(0, order(7, "10.00"), order(8, "9.50"))),
              at(3, conflict(8)),
              at(4, rename()),
              at(5, new Change.RowChange(1, order(9007199254740993L, "NaN"), null)),
              at(
                  6,
                  new Change.RowChange(
                      2, null, Row.ofText("a,b", "1.50", "2026-03-01 12:00:00+00", "t"))),
              at(7, new Change.Truncate(List.of(1, 2), false)),
              at(8, new Change.RowChange(3, null, Row.ofText("paid", null)))));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          price > 9.5                              | 1 2 5 7
          PRICE = 9.500                            | 2 7
          amount < 0                               | 3 7
          price > 'infinity'                       | 5 7
          id = 9007199254740992                    | 7
          id in (9007199254740993, 1)              | 5 7
          new.price < old.price                    | 2 3 7
          old.id is distinct from new.id           | 1 2 5 7
          note <> 'x'                              | 1 7
          not (note = 'x' or id = 0)               | 1 7
          note is null and id not between 8 and 9  | 2 5 7
          id = 8 or id = 7 and note is not null    | 1 2 3 7
          id not in (8, null)                      | 7
          note like 'it''s ___\\%'                 | 1 7
          note not ilike 'IT%'                     | 7
          "Open" and "Open" is not false           | 6 7
          at >= '2026-03-01T13:00+01:00'           | 6 7
          at < '2026-03-01'                        | 7
          """)
  void aConditionHoldsAsInSqlOfEitherRowAndATruncationShowsToo(String where, String scns) {
    assertThat(found(filter(List.of(), List.of(), where))).isEqualTo(scns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          orders             |                  | 1 2 3 4 5 7
          public.sales       |                  | 1 2 3 4 5 7
          "stock"."lines"    |                  | 6 7
          st*.*              |                  | 6 7
          sales              | 7                | 1 2 7
          sales              | id=08            | 2 3 7
          lines              | n=1.5,code=a,b   | 6 7
          lines              | a,1.5            | 7
          """)
  void tablesGoByAnyNameAndKeysByTheDatabasesEquality(String table, String key, String scns) {
    assertThat(found(filter(List.of(table), Stream.ofNullable(key).toList(), null)))
        .isEqualTo(scns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
                 | price >           | expected a column or a value at the end
                 | lower(note) = 'a' | at: (note) = 'a'
                 | note = 'a         | at: 'a
                 | (id = 1           | expected )
                 | prize = 1         | It has id, price, note
                 | price = 'cheap'   | 'cheap' is not a number
                 | note > 5          | column note of public.orders holds a value that is not a number
          note=a |                   | the key of public.orders is (id)
          1,2    |                   | the key of public.orders is (id)
          """)
  void whatCannotFitIsRefused(String key, String where, String message) {
    assertThatThrownBy(
            () -> found(filter(List.of("orders"), Stream.ofNullable(key).toList(), where)))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aStatementIsNarrowedToTheTablesAskedFor() {
    assertThat(
            all(filter(List.of("lines"), List.of(), null).withSpan(Span.from(7)).search(HISTORY)))
        .containsExactly(at(7, new Change.Truncate(List.of(2), false)));
  }

  @Test
  void aNameThatNoTableHasGetsAHint() {
    Search search = filter(List.of("Orders", "stock*"), List.of(), null).search(HISTORY);
    assertThat(all(search)).isEmpty();
    assertThat(hint(search)).contains("public.orders, public.sales, stock.lines");

    search = other(List.of(), Set.of(), "S1", Set.of(), Set.of()).search(HISTORY);
    assertThat(all(search)).isEmpty();
    assertThat(hint(search)).endsWith("have changes: s1.");

    search = other(List.of(), Set.of(), "s1", Set.of("anna"), Set.of()).search(HISTORY);
    assertThat(all(search)).isEmpty();
    assertThat(hint(search)).contains("replicate.record-user");
  }

  @Test
  void oneSlipAmongGoodValuesGetsAHint() {
    assertThat(hint(filter(List.of("orders", "line"), List.of(), null), HISTORY))
        .contains("that exact name (line)");
    assertThat(hint(filter(List.of("lines"), List.of("code='a',n=1.5"), null), HISTORY))
        .endsWith("without quotes, as in code=a,b,n=1.50");
    assertThat(hint(filter(List.of("orders"), List.of("7"), "price > 0"), HISTORY)).isEmpty();
  }

  @Test
  void changesThatCouldNotBeJudgedAreOwnedUpTo() {
    TableVersion wider = ORDERS.with(List.of(new TableVersion.Column("paid", "boolean")));
    Change paid = new Change.RowChange(9, null, Row.ofText("2", null, null, "t"));
    History history =
        MemoryHistory.of(
            List.of(
                at(1, insert(1)), MinedChange.of(transaction(2, 0), "anna", paid, id -> wider)));
    assertThat(hint(filter(List.of(), List.of(), "id = 1 or paid"), history))
        .isEqualTo("Left out changes to public.orders, which then lacked a column of --where.");
    assertThat(hint(filter(List.of("*"), List.of("7"), null), HISTORY))
        .contains("stock.lines, which then had no key that --key fits");
    assertThat(hint(filter(List.of(), List.of("7"), null), HISTORY)).isEmpty();
    assertThat(hint(other(List.of(), Set.of(), "s1", Set.of("anna", "bo"), Set.of()), history))
        .contains("--user bo: no change", "left out 1 with no user");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          time(0) without time zone | 09:30:00 | v between '9:30' and '9:30' | 1
          time without time zone    | 24:00:00 | v < '23:59:59.5'            | 0
          public.citext             | Anna     | v like 'aN%'                | 1
          character varying(9)      | b        | v > 'a' and v not like 'B'  | 1
          public.euros              | 10       | v > 9                       | 1
          interval                  | 10 days  | v <> '9 days'               | 1
          interval                  | 10 days  | v > '9 days'                |
          public.mood               | sad      | 'happy' >= v                |
          public.euros              | 10       | new.v < old.v               |
          """)
  void valuesAreInTheirTypesOrderOrElseRefused(
      String type, String value, String where, Integer count) {
    TableVersion table =
        new TableVersion(ORDERS.name(), List.of(new TableVersion.Column("v", type)), List.of());
    Change row = new Change.RowChange(0, null, Row.ofText(value));
    Search search =
        filter(List.of(), List.of(), where)
            .search(
                MemoryHistory.of(
                    List.of(MinedChange.of(transaction(1, 0), null, row, id -> table))));
    if (count == null) {
      assertThatThrownBy(search::next).hasMessageContaining("the order of type " + type);
    } else {
      assertThat(all(search)).hasSize(count);
    }
  }

  @Test
  void aStartMayBeJustPastTheEndAndNoFurther() {
    assertThat(found(Filter.ALL.withSpan(Span.from(9)))).isEmpty();
    assertThatThrownBy(() -> found(Filter.ALL.withSpan(Span.from(20260301))))
        .hasMessageContaining("ends at SCN 8");
  }

  private static String hint(Filter filter, History history) {
    Search search = filter.search(history);
    all(search);
    return hint(search);
  }

  private static String hint(Search search) {
    return String.join("\n", search.hints());
  }

  @Test
  void everyOtherCriterionMustHold() {
    Set<Operation> operations = Set.of(Operation.INSERT, Operation.EVENT, Operation.DDL);
    assertThat(found(other(List.of(), operations, "s1", Set.of(), Set.of()))).isEqualTo("1 4 6 8");
    assertThat(found(other(List.of("pub*"), operations, "s1", Set.of(), Set.of(704L, 706L))))
        .isEqualTo("4");
    assertThat(found(other(List.of(), operations, "hub", Set.of(), Set.of()))).isEmpty();

    Filter anna = other(List.of(), Set.of(), "s1", Set.of("anna"), Set.of());
    MinedChange hers = MinedChange.of(transaction(1, 0), "anna", insert(1), DICTIONARY::get);
    assertThat(all(anna.search(MemoryHistory.of(List.of(hers, at(2, insert(2)))))))
        .containsExactly(hers);
    assertThat(anna.criteria()).isEqualTo("--origin 's1' --user 'anna'");
  }

  private static Filter other(
      List<String> schemas,
      Set<Operation> operations,
      String origin,
      Set<String> users,
      Set<Long> ids) {
    return new Filter(
        Span.ALL, schemas, List.of(), operations, Set.of(origin), users, ids, List.of(), null);
  }

  private static Filter filter(List<String> tables, List<String> keys, String where) {
    Condition condition = where == null ? null : new Condition(where);
    return new Filter(
        Span.ALL, List.of(), tables, Set.of(), Set.of(), Set.of(), Set.of(), keys, condition);
  }

  private static String found(Filter filter) {
    return scns(filter.search(HISTORY)).stream().map(String::valueOf).collect(joining(" "));
  }
}
