package dev.hubcap.databases.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeparsedSqlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CHECK (("json" > 0)) | CHECK ((json > 0))
          CHECK ((((a >= 1) AND (a <= 2)) AND b)) | CHECK (((a >= 1) AND (a <= 2) AND b))
          ((s)::text = ANY ((ARRAY['a'::character varying, 'b,]'::character varying])::text[])) | ((s)::text = ANY (ARRAY[('a'::character varying)::text, ('b,]'::character varying)::text]))
          (ARRAY[1, 2])::numeric(5,2)[] | ARRAY[(1)::numeric(5,2), (2)::numeric(5,2)]
          """)
  void twoSpellingsOfOneDefinitionAgree(String one, String other) {
    assertThat(DeparsedSql.canonical(one)).isEqualTo(DeparsedSql.canonical(other));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ((a + b) * c) | (a + (b * c))
          ((a OR b) AND c) | (a OR (b AND c))
          DEFAULT 'a  b'::text | DEFAULT 'a b'::text
          DEFAULT '"a"'::text | DEFAULT 'a'::text
          ("A" > 0) | (a > 0)
          (ARRAY['a', 'b'])::text[] | ARRAY[('a')::text, ('c')::text]
          """)
  void otherDefinitionsDoNot(String one, String other) {
    assertThat(DeparsedSql.canonical(one)).isNotEqualTo(DeparsedSql.canonical(other));
  }
}
