package dev.hubcap.router.conflict;

import static dev.hubcap.router.conflict.Samples.ITEMS;
import static dev.hubcap.router.conflict.Samples.TABLE;
import static dev.hubcap.router.conflict.Samples.conflict;
import static dev.hubcap.router.conflict.Samples.everywhere;
import static dev.hubcap.router.conflict.Samples.resolution;
import static dev.hubcap.router.conflict.Samples.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfiguredRulesTest {
  private static final Rule SUM = new Rule.Additive(ITEMS, List.of("n"));

  private static ConfiguredRules rules(Rule... rules) {
    return ConfiguredRules.of(List.of(rules));
  }

  private static Rule table(String name) {
    Policy policy =
        switch (name) {
          case "earliest" -> new Policy.Earliest();
          case "hub" -> new Policy.Hub();
          case "priority" -> new Policy.Priority(List.of("s2", "hub"));
          case "maximum" -> new Policy.Extreme("n", true);
          case "minimum" -> new Policy.Extreme("n", false);
          default -> new Policy.Latest();
        };
    return new Rule.Table(ITEMS, policy, name.equals("whole-row"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # rule    | before  | after     | agreed     | write | rival | result     | decided
          latest    | 1 a b 0 | 1 X b 0   | 1 a Y 0    | s1@1  | s2@2  | 1 X Y 0    | merge
          latest    | 1 a b 0 | 1 a b 0   | 1 a Y 0    | s1@3  | s2@2  | 1 a Y 0    | merge
          latest    | 1 a b 0 | 1 X X 0   | 1 Y b 0    | s1@1  | s2@2  | 1 Y X 0    | latest,merge
          latest    | 1 a b 0 | 1 ~ b 0   | 1 Y Y 0    | s1@3  | s2@2  | 1 ~ Y 0    | latest
          latest    | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@2  | s2@2  | 1 X b 0    | latest
          latest    | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@2  | hub@2 | 1 Y b 0    | latest
          latest    | -       | 1.0 X b 0 | 1.00 a Y 0 | s1@3  | s2@2  | 1.0 X b 0  | latest
          latest    | -       | 1.0 X b 0 | 1.00 a Y 0 | s1@1  | s2@2  | 1.00 a Y 0 | latest
          latest    | 1 a b 0 | 1.0 a b 0 | 1.00 a b 0 | s1@3  | s2@2  | 1.0 a b 0  | latest
          latest    | 1 a b 0 | 1 X b 0   | -          | s1@3  | s2@2  | 1 X b 0    | latest
          latest    | 1 a b 0 | 1 X b 0   | -          | s1@1  | s2@2  | -          | latest
          latest    | 1 a b 0 | -         | 1 Y b 0    | s1@3  | s2@2  | -          | latest
          latest    | 1 a b 0 | -         | 1 Y b 0    | s1@1  | s2@2  | 1 Y b 0    | latest
          latest    | 1 a b 0 | -         | -          | s1@1  | s2@2  | -          | latest
          whole-row | 1 a b 0 | 1 X b 0   | 1 a Y 0    | s1@3  | s2@2  | 1 X b 0    | latest
          whole-row | 1 a b 0 | 1 X b 0   | 1 a Y 0    | s1@1  | s2@2  | 1 a Y 0    | latest
          earliest  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@1  | s2@2  | 1 X b 0    | earliest
          earliest  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@3  | s2@2  | 1 Y b 0    | earliest
          earliest  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | hub@2 | s2@2  | 1 X b 0    | latest
          hub       | 1 a b 0 | 1 X b 0   | 1 Y b 0    | hub@1 | s2@2  | 1 X b 0    | hub
          hub       | 1 a b 0 | -         | 1 Y b 0    | s1@3  | hub@2 | 1 Y b 0    | hub
          hub       | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@3  | s2@2  | 1 X b 0    | latest
          priority  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s2@1  | hub@2 | 1 X b 0    | priority
          priority  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s1@3  | hub@2 | 1 Y b 0    | priority
          priority  | 1 a b 0 | 1 X b 0   | 1 Y b 0    | s3@3  | s1@2  | 1 X b 0    | latest
          maximum   | 1 a b 0 | 1 X b 10  | 1 Y b 9    | s1@1  | s2@2  | 1 X b 10   | maximum
          maximum   | -       | 1 X b ~   | 1 Y b -9   | s1@3  | s2@2  | 1 Y b -9   | maximum
          maximum   | -       | 1 X b 1.0 | 1 Y b 1    | s1@1  | s2@2  | 1 Y b 1    | latest
          maximum   | 1 a b 0 | -         | 1 Y b 9    | s1@3  | s2@2  | -          | latest
          minimum   | 1 a b 0 | 1 X b 10  | 1 Y b 9    | s1@3  | s2@2  | 1 Y b 9    | minimum
          minimum   | -       | 1 X b 10  | 1 Y b ~    | s1@1  | s2@2  | 1 X b 10   | minimum
          """)
  void aTablesRuleDecides(
      String rule,
      String before,
      String after,
      String agreed,
      String write,
      String rival,
      String result,
      String decided) {
    assertThat(
            rules(table(rule)).resolve(conflict(before, after, agreed, write, everywhere(rival))))
        .isEqualTo(resolution(result, decided));
  }

  @ParameterizedTest
  @ValueSource(strings = {"latest", "earliest", "hub", "priority", "maximum", "minimum"})
  void withoutARivalTheOriginWins(String rule) {
    ConfiguredRules rules = rules(table(rule));
    Map<Integer, Write> elsewhere = Map.of(2, write("hub@9"));
    assertThat(rules.resolve(conflict("1 a b 0", "1 X b 0", "1 Y Y 5", "s1@1", elsewhere)))
        .isEqualTo(resolution("1 X Y 5", "later"));
    assertThat(rules.resolve(conflict("1 a b 0", "-", "1 Y Y 5", "s1@1", Map.of())))
        .isEqualTo(resolution("-", "later"));
  }

  @Test
  void aDeleteMustBeatEveryRival() {
    Map<Integer, Write> rivals = Map.of(1, write("s2@1"), 2, write("s3@5"));
    ConfiguredRules rules = ConfiguredRules.defaults();
    assertThat(rules.resolve(conflict("1 a b 0", "-", "1 Y Z 0", "s1@3", rivals)))
        .isEqualTo(resolution("1 Y Z 0", "latest"));
    assertThat(rules.resolve(conflict("1 a b 0", "-", "1 Y Z 0", "s1@6", rivals)))
        .isEqualTo(resolution("-", "latest"));
  }

  @Test
  void aGroupClashesAndIsTakenAsOne() {
    ConfiguredRules rules = rules(new Rule.Group(ITEMS, List.of("a", "b"), new Policy.Hub()));
    assertThat(
            rules.resolve(conflict("1 a b 0", "1 X b 0", "1 a Y 7", "hub@1", everywhere("s1@2"))))
        .isEqualTo(resolution("1 X b 7", "hub"));
    assertThat(
            rules.resolve(conflict("1 a b 0", "1 X b 7", "1 a Y 0", "s1@3", everywhere("hub@2"))))
        .isEqualTo(resolution("1 a Y 7", "hub,merge"));
  }

  @ParameterizedTest
  @CsvSource({
    "1.10, 1.30, 12345678901234567890.01, 12345678901234567890.21, additive",
    "0, 1, 1, 2, additive",
    "~, 1, 2, 2, latest",
    "0, NaN, 2, 2, latest",
  })
  void additiveColumnsMoveByTheirDifference(
      String before, String after, String agreed, String result, String decided) {
    String rest = "1 a b ";
    assertThat(
            rules(SUM)
                .resolve(
                    conflict(
                        rest + before, rest + after, rest + agreed, "s1@1", everywhere("s2@2"))))
        .isEqualTo(resolution(rest + result, decided));
  }

  @Test
  void noIncrementIsLostWithoutARivalOrWithTheWholeRow() {
    assertThat(rules(SUM).resolve(conflict("1 a b 0", "1 a b 1", "1 a b 5", "s1@1", Map.of())))
        .isEqualTo(resolution("1 a b 6", "additive"));
    assertThat(
            rules(SUM, table("whole-row"))
                .resolve(conflict("1 a b 0", "1 X b 1", "1 a Y 5", "s1@1", everywhere("s2@2"))))
        .isEqualTo(resolution("1 a Y 6", "additive,latest"));
  }

  @Test
  void onlyNumbersOutsideTheKeyOfAKeyedTableAreAdditive() {
    ConfiguredRules rules =
        rules(new Rule.Additive(new TableGlob("pub*.*"), List.of("id", "a", "n", "gone")));
    assertThat(rules.additive(TABLE)).containsExactly(3);
    assertThat(rules.additive(new TableVersion(TABLE.name(), TABLE.columns(), List.of())))
        .isEmpty();
    assertThat(
            rules.additive(
                new TableVersion(new TableName("other", "items"), TABLE.columns(), TABLE.key())))
        .isEmpty();
  }

  @Test
  void exactNamesGoBeforePatternsAndThenTheFirstRuleHolds() {
    Rule anyTable = new Rule.Table(new TableGlob("*.*"), new Policy.Hub(), false);
    Rule inPublic = new Rule.Table(new TableGlob("public.*"), new Policy.Latest(), false);
    Conflict clash = conflict("1 a b 0", "1 X b 0", "1 Y b 0", "s1@1", everywhere("hub@2"));
    assertThat(rules(anyTable, inPublic).resolve(clash).rule()).isEqualTo("hub");
    assertThat(rules(anyTable, table("earliest")).resolve(clash).rule()).isEqualTo("earliest");
    assertThat(
            rules(
                    new Rule.Additive(new TableGlob("*.*"), List.of("n")),
                    new Rule.Group(ITEMS, List.of("n"), new Policy.Hub()))
                .additive(TABLE))
        .isEmpty();
  }

  @Test
  void aDroppedColumnToCompareLeavesItToTheLaterCommit() {
    assertThat(
            rules(new Rule.Table(ITEMS, new Policy.Extreme("gone", true), false))
                .resolve(conflict("-", "1 X b 0", "1 Y b 0", "s1@3", everywhere("s2@2"))))
        .isEqualTo(resolution("1 X b 0", "latest"));
  }
}
