package dev.hubcap.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs the JMH benchmarks, whose scores are rows a second. */
class HotLoopsBenchmark {
  @Test
  void measure() throws RunnerException {
    assertThat(
            new Runner(
                    new OptionsBuilder()
                        .include("dev.hubcap.*Loop")
                        .jvmArgsAppend("-XX:+UseSerialGC")
                        .forks(1)
                        .warmupIterations(3)
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.seconds(1))
                        .shouldFailOnError(true)
                        .build())
                .run())
        .isNotEmpty();
  }
}
