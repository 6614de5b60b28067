package dev.hubcap.router.conflict;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueOrderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bigint | -10;-9;9;9223372036854775806;9223372036854775807
          numeric(5,-2) | -Infinity;-100;0;900;1000;Infinity;NaN
          double precision | -Infinity;-1e+100;-0;1e-05;2;1e+100;Infinity;NaN
          date | -infinity;0044-03-15 BC;0044-12-01 BC;0001-01-01 BC;0001-01-01;9999-12-31;10000-01-01;infinity
          timestamp(3) without time zone | 0002-01-01 10:00:00 BC;0002-01-01 10:00:00.5 BC;2020-01-01 10:00:00;2020-01-01 10:00:00.45;2020-01-01 10:00:00.5
          timestamp with time zone | 0002-01-01 10:00:00+00 BC;2020-01-01 10:00:00+00;2020-01-01 10:00:00.5+00;12020-01-01 00:00:00+00;infinity
          time(2) without time zone | 09:00:00;09:00:00.45;09:00:00.5;24:00:00
          character varying(9) | Infinity;NaN;Z;a;ab;é;～;😀
          boolean | f;t
          """)
  void valuesSortAsInTheDatabase(String type, String ascending) {
    ValueOrder order = ValueOrder.of(type).orElseThrow();
    String[] values = ascending.split(";", -1);
    for (int i = 0; i < values.length; i++) {
      for (int j = 0; j < values.length; j++) {
        assertThat(Integer.signum(order.compare(values[i], values[j])))
            .as("%s against %s", values[i], values[j])
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"integer[]", "numeric(5,2)[]", "interval", "jsonb", "public.mood"})
  void otherTypesHaveNoOrderAndNoSum(String type) {
    assertThat(ValueOrder.of(type)).isEmpty();
    assertThat(ValueOrder.isAdditive(type)).isFalse();
  }
}
