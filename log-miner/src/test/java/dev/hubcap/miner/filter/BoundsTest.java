package dev.hubcap.miner.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.Samples;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsTest {
  private final Bounds bounds = new Bounds(Clock.fixed(Samples.NOON, ZoneId.of("Europe/Berlin")));

  @ParameterizedTest
  @CsvSource({
    "2026-03-01 14:00, 2026-03-01T13:00:00Z",
    "2026-07-01 9:05:30, 2026-07-01T07:05:30Z",
    "2026-03-01T14:00:00Z, 2026-03-01T14:00:00Z",
    "2026-03-01 14:00:00.123456+05:30, 2026-03-01T08:30:00.123456Z",
    "2026-03-01 14:00:00-08, 2026-03-01T22:00:00Z",
    "2026-03-01 14:00 utc, 2026-03-01T14:00:00Z",
    "2026-03-01 14:00 Asia/Tokyo, 2026-03-01T05:00:00Z",
    "2026-03-01, 2026-02-28T23:00:00Z",
    "yesterday 23:30, 2026-02-28T22:30:00Z",
    "08:15, 2026-03-01T07:15:00Z",
    "10m ago, 2026-03-01T11:50:00Z",
    "2 Hours ago, 2026-03-01T10:00:00Z",
    "3d, 2026-02-26T12:00:00Z",
    "now, 2026-03-01T12:00:00Z"
  })
  void readsTimesAsPeopleTypeThem(String typed, Instant meant) {
    assertThat(bounds.since(typed))
        .isEqualTo(Span.during(Transaction.micros(meant), Long.MAX_VALUE));
  }

  @Test
  void aNumberIsAnScnAndADayEndsAtItsEnd() {
    assertThat(bounds.since("42").and(bounds.until("50"))).isEqualTo(Span.of(42, 50));
    assertThat(Transaction.instant(bounds.until("today").untilMicros()))
        .isEqualTo("2026-03-01T22:59:59.999999Z");
  }

  @ParameterizedTest
  @CsvSource({
    "'', cannot read",
    "03/01/2026, cannot read",
    "2026-02-30, cannot read",
    "2026-03-01 25:00, cannot read",
    "2026-03-01 14:00 CST, cannot read",
    "3 months ago, cannot read",
    "999999999w, cannot read",
    "2026-03-29 02:30, does not exist in Europe/Berlin",
    "2026-10-25 02:30, comes twice in Europe/Berlin"
  })
  void guessesNothing(String typed, String message) {
    assertThatThrownBy(() -> bounds.until(typed))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContainingAll("--until", message);
  }
}
