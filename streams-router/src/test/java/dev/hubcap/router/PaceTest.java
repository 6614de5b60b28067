package dev.hubcap.router;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final Duration ASKED = Duration.ofMillis(20);
  private static final long NOW = 1_000_000;

  private final Pace pace = new Pace();

  @Test
  void onlyAnIdleTaskWaitsLongerThanStreamsAsks() {
    assertThat(pace.waitForInput(ASKED, NOW)).isEqualTo(ASKED);
    pace.taskOpened();
    assertThat(pace.waitForInput(ASKED, NOW)).isGreaterThan(ASKED);
    assertThat(pace.waitForInput(Duration.ZERO, NOW)).isZero();
    pace.taskClosed();
    assertThat(pace.waitForInput(ASKED, NOW)).isEqualTo(ASKED);
  }

  @Test
  void littleWorkIsCommittedOnceNoInputIsLeft() {
    pace.taskOpened();
    pace.noteStep(100, false, NOW);
    assertThat(pace.commitIfDue(NOW + 1)).isFalse();
    assertThat(pace.waitForInput(ASKED, NOW + 1)).isEqualTo(Pace.TICK);
    pace.notePoll(true);
    assertThat(pace.commitIfDue(NOW + 2)).isTrue();
    assertThat(pace.isIdle()).isTrue();
  }

  @Test
  void muchWorkSoonAfterACommitWaitsForMore() {
    commitAt(NOW);
    pace.noteStep(50 * 1024, false, NOW + 10);
    pace.notePoll(true);
    assertThat(pace.commitIfDue(NOW + 20)).isFalse();
    assertThat(pace.waitForInput(ASKED, NOW + 20)).isEqualTo(Duration.ofMillis(30));
    assertThat(pace.commitIfDue(NOW + 50)).isTrue();
  }

  @Test
  void endlessInputIsCommittedAllTheSame() {
    commitAt(NOW);
    assertThat(
            LongStream.rangeClosed(1, 500)
                .filter(
                    millis -> {
                      pace.noteStep(1, true, NOW + millis);
                      return pace.commitIfDue(NOW + millis);
                    }))
        .containsExactly(151L, 301L, 451L);
    assertThat(pace.waitForInput(ASKED, NOW + 500)).isZero();
  }

  @Test
  void aClockThatIsSetBackHoldsUpNoCommit() {
    commitAt(NOW);
    pace.noteStep(1 << 20, false, NOW - 60_000);
    pace.notePoll(true);
    assertThat(pace.commitIfDue(NOW - 60_000)).isTrue();
  }

  private void commitAt(long millis) {
    pace.taskOpened();
    pace.noteStep(0, false, millis);
    pace.notePoll(true);
    assertThat(pace.commitIfDue(millis)).isTrue();
  }
}
