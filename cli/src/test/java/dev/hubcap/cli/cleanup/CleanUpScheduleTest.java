package dev.hubcap.cli.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @ValueSource(strings = {"clean-up: off", "url: 'http://127.0.0.1:1'"})
  void aFileThatHasSinceRuledItOutIsObeyed(String setting, @TempDir Path directory)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("hubcap.yaml"),
            """
            name: shop
            registry: { %s }
            nodes:
              hub: { url: "jdbc:postgresql://127.0.0.1/a", user: u, hub: true }
              s1: { url: "jdbc:postgresql://127.0.0.1/b", user: u }
            """
                .formatted(setting));

    assertThat(CleanUpSchedule.cleanUp(file)).isFalse();
  }
}
