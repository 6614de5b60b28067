package dev.hubcap.router.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static final Map<String, Object> VARS =
      Map.of("store", 7L, "regions", List.of("eu", "uk"));

  private static Scope scope(String column, String type) {
    TableVersion table =
        new TableVersion(
            new TableName("public", "t"),
            List.of(new TableVersion.Column(column, type)),
            List.of());
    return new Scope(table, table, VARS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      c # bigint # 9007199254740993 # 9007199254740992 # c == 9007199254740993
      c # integer # 7 # 8 # c == node.store
      c # numeric(10,2) # 100.01 # 100.00 # c > 100
      c # double precision # Infinity # -Infinity # c > 0.5
      c # boolean # t # f # c
      c # text # eu # us # c in node.regions
      c # text # eu # # c == 'eu'
      c # text # # eu # c == null
      c # integer # 9 # # c != null && c > 5
      c # character(4) # `ab  ` # abcd # c == 'ab'
      c # date # 2026-01-01 # 2025-12-31 # c >= timestamp('2026-01-01T00:00:00Z')
      c # date # # 2025-12-31 # c == null
      c # timestamp(3) with time zone # 2026-01-01 00:00:00.001+00 # 2026-01-01 00:00:00+00 # c > timestamp('2026-01-01T00:00:00Z')
      c # timestamp without time zone # infinity # 0044-03-15 12:00:00 BC # c > timestamp('2026-01-01T00:00:00Z')
      c # bytea # \\x6162 # \\x61 # c == b'ab'
      c # jsonb # {"a": {"b": [1, 2]}} # {"a": {"b": [2]}} # 1 in c.a.b
      type # text # a # b # type == 'a'
      node # integer # 7 # 8 # node == node.store
      Odd name # text # Ab # b # row['Odd name'].lowerAscii().startsWith('a')
      """)
  void conditionsSeeTypedValues(
      String column, String type, String holds, String fails, String text) {
    Expression condition = Expression.condition("where", text, scope(column, type));

    assertThat(condition.holdsOf(Row.ofText(holds))).isTrue();
    assertThat(condition.holdsOf(Row.ofText(fails))).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      d == 1 # there is no column or function d; the columns are c
      c == node.stor # it names a variable that the node lacks; the node has node.regions, node.store
      c == 'eu' # wrong type: == does not take (int, string)
      c + 1 # wrong type: it gives int, not true or false
      """)
  void whatDoesNotFitTheTableIsNamed(String text, String why) {
    assertThatThrownBy(() -> Expression.condition("where", text, scope("c", "integer")))
        .isInstanceOf(RuleException.class)
        .hasMessage("where on public.t: " + why + ".");
  }

  @Test
  void aFailureNamesANullAndShowsNoValue() {
    assertThatThrownBy(
            () ->
                Expression.condition("where", "c > 5", scope("c", "integer"))
                    .holdsOf(Row.ofText((String) null)))
        .hasMessageEndingWith("c is NULL, so test c != null first.");
    assertThatThrownBy(
            () ->
                Expression.condition("where", "int(c) > 5", scope("c", "text"))
                    .holdsOf(Row.ofText("secret")))
        .hasMessage("where on public.t: bad format.")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      0 # numeric(10,2) # 0.00
      1.005 + 1.0 # numeric(10,1) # 2.0
      2.50 # numeric # 2.5
      100.0 # double precision # 100
      1e15 # double precision # 1e+15
      0.00001234 # real # 1.234e-05
      node.store # text # 7
      'ab' # character(4) # `ab  `
      true # boolean # t
      b'ab' # bytea # \\x6162
      null # integer #
      timestamp('2026-01-02T03:04:00Z') # timestamp with time zone # 2026-01-02 03:04:00+00
      timestamp('2026-01-02T03:04:05.126Z') # timestamp(2) without time zone # 2026-01-02 03:04:05.13
      timestamp('2026-01-02T23:04:05Z') # date # 2026-01-02
      """)
  void resultsAreSpeltAsTheDatabaseWould(String text, String type, String spelt) {
    assertThat(
            Expression.value("mask", text, scope("c", "text"), type).textOf(Row.ofText("x"), type))
        .isEqualTo(spelt);
  }

  @Test
  void aResultMustFitItsColumn() {
    assertThatThrownBy(() -> Expression.value("mask", "'***'", scope("c", "integer"), "integer"))
        .hasMessageContaining("it gives string, not a value of type integer");
  }
}
