package dev.hubcap.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueTypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean                        | f                             | boolean                | false
          smallint                       | -32768                        | int                    | -32768
          bigint                         | 9223372036854775807           | long                   | 9223372036854775807
          real                           | -0                            | float                  | -0.0
          double precision               | -Infinity                     | double                 | -Infinity
          double precision               | NaN                           | double                 | NaN
          numeric                        | 1.500                         | string                 | 1.500
          date                           | 1969-12-31                    | date                   | -1
          date                           | 0001-12-31 BC                 | date                   | -719163
          date                           | 5874897-12-31                 | date                   | 2145042905
          time(3) without time zone      | 00:00:01.5                    | time-micros            | 1500000
          timestamp without time zone    | 1969-12-31 23:59:59.999999    | local-timestamp-micros | -1
          timestamp(0) with time zone    | 1970-01-02 00:00:00+00        | timestamp-micros       | 86400000000
          timestamp with time zone       | 0001-12-31 00:00:01+00 BC     | timestamp-micros       | -62135683199000000
          time with time zone            | 10:00:00+02                   | string                 | 10:00:00+02
          public.mood                    | sad                           | string                 | sad
          box[]                          | {(1,1),(0,0);(2,2),(1,1)}     | string                 | {(1,1),(0,0);(2,2),(1,1)}
          date[]                         | {1970-01-02,NULL}             | array                  | [1, null]
          integer[]                      | {}                            | array                  | []
          """)
  void aValueKeepsItsMeaning(String type, String text, String avroType, String datum) {
    ValueType mapped = ValueType.of(type);

    assertThat(mapped.datum(text)).hasToString(datum);
    assertThat(
            mapped.schema().getLogicalType() == null
                ? mapped.schema().getName()
                : mapped.schema().getLogicalType().getName())
        .isEqualTo(avroType);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          numeric(5,2)                | NaN
          numeric(5,2)                | 1.005
          numeric(5,2)                | 1000.00
          integer                     | 2147483648
          date                        | -infinity
          time without time zone      | 24:00:00
          timestamp with time zone    | infinity
          timestamp with time zone    | 2000-01-01 00:00:00+02
          timestamp without time zone | 294276-12-31 23:59:59
          integer[]                   | {{1,2},{3,4}}
          integer[]                   | [0:1]={1,2}
          date[]                      | {2000-01-01,infinity}
          """)
  void whatDoesNotFitIsNeverRounded(String type, String text) {
    assertThat(ValueType.of(type).datum(text)).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          numeric(5,2)  | -999.99 | 5 | 2
          numeric(2,-3) | 99000   | 5 | 0
          numeric(2,5)  | 0.00099 | 5 | 5
          """)
  void aDecimalIsExact(String type, String text, int precision, int scale) {
    ValueType mapped = ValueType.of(type);

    assertThat(mapped.schema().getLogicalType()).isEqualTo(LogicalTypes.decimal(precision, scale));
    assertThat(new BigDecimal(new BigInteger(((ByteBuffer) mapped.datum(text)).array()), scale))
        .isEqualTo(text);
  }

  @Test
  void anArrayLosesItsQuotes() {
    assertThat(
            ValueType.of("character varying(9)[]")
                .datum("{a,\"\",NULL,\"NULL\",\"{x,\\\"y\\\\}\",\" \"}"))
        .isEqualTo(Arrays.asList("a", "", null, "NULL", "{x,\"y\\}", " "));
    assertThat(ValueType.of("bytea[]").datum("{\"\\\\x00ff\"}"))
        .isEqualTo(List.of(ByteBuffer.wrap(new byte[] {0, -1})));
  }
}
