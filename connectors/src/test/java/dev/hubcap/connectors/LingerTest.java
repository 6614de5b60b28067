package dev.hubcap.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LingerTest {
  private static final long MILLI = 1_000_000;

  private final Linger linger = new Linger(0);
  private long now;

  @Test
  void aLightLoadDoesNotWait() {
    releaseForASecond(1, 100);
    assertThat(linger.nanosLeft(now)).isZero();
  }

  @Test
  void aHeavyLoadWaitsAFifthOfASecondAtMost() {
    releaseForASecond(1_000, 100_000);
    assertThat(linger.nanosLeft(now)).isEqualTo(200 * MILLI);
  }

  @Test
  void largeTransactionsAreAHeavyLoad() {
    releaseForASecond(1, 100_000);
    assertThat(linger.nanosLeft(now)).isEqualTo(200 * MILLI);
  }

  @Test
  void aLoadIsSoonForgotten() {
    releaseForASecond(50, 5_000);
    releaseForASecond(1, 100);
    assertThat(linger.nanosLeft(now)).isZero();
  }

  private void releaseForASecond(int transactions, int bytes) {
    for (int release = 0; release < 100; release++) {
      now += 10 * MILLI;
      linger.noteRelease(transactions, bytes, now);
    }
  }
}
