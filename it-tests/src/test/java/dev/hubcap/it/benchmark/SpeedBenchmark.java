package dev.hubcap.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.ClientPrograms;
import dev.hubcap.it.harness.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Hubcap and its peers, one after the other. docs/performance.md says how to run it. */
class SpeedBenchmark {
  private static final int RUNS = Integer.getInteger("benchmark.runs", 5);
  private static final Pattern ONLY = Pattern.compile(System.getProperty("benchmark.only", ""));
  private static final String CONTENDERS =
      System.getProperty("benchmark.contenders", "hubcap,mesh,pglogical");
  private static final Duration IDLE = Duration.ofSeconds(10);

  private static final String BULK = "bulk backlog, rows/s";

  private static final String PGBENCH = "pgbench backlog, transactions/s";
  private static final String FAN_OUT = "router CPU for 32 spokes, times that for 2";

  private final Figures figures = new Figures();

  @Test
  void measure() throws Exception {
    for (String name : CONTENDERS.isEmpty() ? new String[0] : CONTENDERS.split(",", -1)) {
      Optional<Contender> found = contender(name);
      if (found.isPresent()) {
        try (Contender contender = found.get()) {
          contender.start();
          measure(contender, new Workloads(contender));
        }
      }
    }
    if (ONLY.matcher(FAN_OUT).find()) {
      measureFanOut();
    }
    System.out.println(figures.table());
  }

  private void measureFanOut() throws Exception {
    try (FanOut few = new FanOut(2);
        FanOut many = new FanOut(32)) {
      for (int round = -2; round < RUNS; round++) {
        double forFew = few.cpuMillis();
        double forMany = many.cpuMillis();
        System.out.printf("  %.0f ms of CPU for 2 spokes, %.0f for 32%n", forFew, forMany);
        if (round >= 0) {
          figures.add(FAN_OUT, Contender.HUBCAP, forMany / forFew);
        }
      }
    }
  }

  private static Optional<Contender> contender(String name) throws InterruptedException {
    Function<Map<String, String>, EmbeddedDatabase> newest =
        settings -> Servers.start(Servers.NEWEST, settings);
    return switch (name) {
      case "hubcap" -> Optional.of(new Contender.OfHubcap(newest));
      case "mesh" -> Optional.of(new Contender.Mesh(newest));
      case "pglogical" -> pglogical();
      default ->
          throw new IllegalArgumentException("The contenders are hubcap, mesh and pglogical.");
    };
  }

  /** On the server that pg_config knows, if that has the extension. */
  private static Optional<Contender> pglogical() throws InterruptedException {
    try {
      List<String> answers =
          ClientPrograms.finish(
                  new ProcessBuilder("pg_config", "--bindir", "--sharedir", "--version").start())
              .lines()
              .toList();
      if (Files.exists(Path.of(answers.get(1), "extension", "pglogical.control"))) {
        return Optional.of(
            new Contender.Pglogical(
                answers.get(2).replaceAll("[.].*", ""),
                settings ->
                    EmbeddedDatabase.startInstalled(
                        Servers.newDirectory("postgres"), settings, Path.of(answers.get(0)))));
      }
    } catch (IOException noPgConfig) {
      // Then there is no server either.
    }
    System.out.println("pglogical is not installed, and is left out.");
    return Optional.empty();
  }

  private void measure(Contender contender, Workloads workloads) throws Exception {
    // The first round compiles Java and fills caches, and counts only for the cold figures.
    for (int round = 0; round <= RUNS; round++) {
      Round figure = new Round(contender, round);
      figure.of(BULK, () -> workloads.bulk(Workloads.BULK_ROWS));
      figure.of(PGBENCH, workloads::pgbench);
      figure.of("wide updates, rows/s", workloads::wideUpdates);
      figure.of("pgbench on the source, transactions/s", workloads::sourceThroughput);
      if (ONLY.matcher("latency").find()) {
        double[] latencies = workloads.latencies();
        figure.of("latency p50, ms", () -> latencies[latencies.length / 2]);
        figure.of("latency p99, ms", () -> latencies[latencies.length * 99 / 100]);
      }
    }
    workloads.checkData();
    for (int round = 0; round <= RUNS; round++) {
      new Round(contender, round).of("all nodes writing, transactions/s", workloads::allWriting);
    }
    workloads.checkData();
    if (contender instanceof Contender.OfHubcap) {
      ProcessHandle run = contender.cluster.run().handle();
      for (int round = 1; round <= RUNS; round++) {
        new Round(contender, round).of("idle CPU, % of a core", () -> idleCpu(run));
      }
      for (int round = 1; round <= RUNS; round++) {
        new Round(contender, round)
            .of(
                "tenfold bulk backlog, times as long",
                () ->
                    10
                        * workloads.bulk(Workloads.BULK_ROWS)
                        / workloads.bulk(10 * Workloads.BULK_ROWS));
      }
      workloads.checkData();
      figures.add("highest RSS, MB", contender.name, highestRss(run));
    }
  }

  private final class Round {
    private final Contender contender;
    private final int number;

    Round(Contender contender, int number) {
      this.contender = contender;
      this.number = number;
    }

    void of(String measure, DoubleSupplier workload) {
      if (ONLY.matcher(measure).find()) {
        double value = workload.getAsDouble();
        if (number > 0) {
          figures.add(measure, contender.name, value);
        } else if (measure.equals(BULK) || measure.equals(PGBENCH)) {
          figures.add(measure.replace(",", " just after a start,"), contender.name, value);
        }
      }
    }
  }

  private static double idleCpu(ProcessHandle run) {
    Duration before = run.info().totalCpuDuration().orElseThrow();
    long start = System.nanoTime();
    CpuUse threads = CpuUse.now();
    LockSupport.parkNanos(IDLE.toNanos());
    CpuUse.now().printSince(threads);
    return 100.0
        * run.info().totalCpuDuration().orElseThrow().minus(before).toNanos()
        / (System.nanoTime() - start);
  }

  private static double highestRss(ProcessHandle run) throws IOException {
    Matcher peak =
        Pattern.compile("VmHWM:\\s*(\\d+)")
            .matcher(Files.readString(Path.of("/proc/" + run.pid() + "/status")));
    assertThat(peak.find()).isTrue();
    return Long.parseLong(peak.group(1)) / 1024.0;
  }
}
