package dev.hubcap.cli.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleanUpScheduleTest {
  @Test
  void runsAWeekAfterTheLastThatSucceeded(@TempDir Path directory) {
    List<Integer> attempts = new ArrayList<>();

    IntStream.range(0, 23)
        .forEach(
            day ->
                CleanUpSchedule.runIfDue(
                    directory.resolve("stamp"),
                    Duration.ofDays(7),
                    Instant.parse("2030-01-01T00:00:00Z").plus(Duration.ofDays(day)),
                    () -> {
                      attempts.add(day);
                      if (day == 14) {
                        throw new IllegalStateException("A node is down.");
                      }
                    }));

    assertThat(attempts).containsExactly(7, 14, 15, 22);
  }
}
