package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({"250ms, PT0.25S", "0s, PT0S", "5m, PT5M", "2 h, PT2H", "30d, P30D"})
  void parsesEachUnit(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected);
  }

  @Test
  void bareNumberGetsAnExample() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse("60"))
        .withMessage("a duration needs a unit (ms, s, m, h or d), as in 60s or 7d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1s", "1.5h", "1M", "1w", "1h30m"})
  void otherFormsAreNotGuessed(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessage("expected a whole number and a unit (ms, s, m, h or d), as in 60s or 7d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"999999999999d", "99999999999999999999ms"})
  void overflowIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessage("the duration is too long; use a smaller number");
  }
}
