package dev.hubcap.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.it.harness.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** Hubcap and its peers, one after the other. docs/performance.md says how to run it. */
class SpeedBenchmark {
  private static final int RUNS = Integer.getInteger("benchmark.runs", 3);
  private static final Pattern ONLY = Pattern.compile(System.getProperty("benchmark.only", ""));
  private static final Duration IDLE = Duration.ofSeconds(10);

  private final Figures figures = new Figures();

  @Test
  void measure() throws Exception {
    for (String name : System.getProperty("benchmark.contenders", "hubcap,mesh").split(",", -1)) {
      try (Contender contender = contender(name)) {
        contender.start();
        measure(contender, new Workloads(contender));
      }
    }
    System.out.println(figures.table());
  }

  private static Contender contender(String name) {
    String binaries = System.getProperty("benchmark.postgres");
    Function<Map<String, String>, EmbeddedDatabase> servers =
        settings ->
            binaries == null
                ? Servers.start(Servers.NEWEST, settings)
                : EmbeddedDatabase.startInstalled(
                    Servers.newDirectory("postgres"), settings, Path.of(binaries));
    return switch (name) {
      case "hubcap" -> new Contender.OfHubcap(servers);
      case "mesh" -> new Contender.Mesh(servers);
      case "pglogical" -> new Contender.Pglogical(servers);
      default ->
          throw new IllegalArgumentException("The contenders are hubcap, mesh and pglogical.");
    };
  }

  private void measure(Contender contender, Workloads workloads) throws Exception {
    repeat(contender, "bulk backlog, rows/s", () -> workloads.bulk(Workloads.BULK_ROWS));
    repeat(contender, "pgbench backlog, transactions/s", workloads::pgbench);
    repeat(contender, "wide updates, rows/s", workloads::wideUpdates);
    repeat(contender, "pgbench on the source, transactions/s", workloads::sourceThroughput);
    for (int run = -1; run < RUNS && ONLY.matcher("latency").find(); run++) {
      double[] latencies = workloads.latencies();
      if (run >= 0) {
        figures.add("latency p50, ms", contender.name, latencies[latencies.length / 2]);
        figures.add("latency p99, ms", contender.name, latencies[latencies.length * 99 / 100]);
      }
    }
    repeat(contender, "all nodes writing, transactions/s", workloads::allWriting);
    if (contender instanceof Contender.OfHubcap) {
      ProcessHandle run = contender.cluster.run().handle();
      if (ONLY.matcher("tenfold").find()) {
        figures.add(
            "tenfold bulk backlog, rows/s",
            contender.name,
            workloads.bulk(10 * Workloads.BULK_ROWS));
      }
      repeat(contender, "idle CPU, % of a core", () -> idleCpu(run));
      figures.add("highest RSS, MB", contender.name, highestRss(run));
    }
  }

  /** The first run is not counted, since it compiles Java and fills caches. */
  private void repeat(Contender contender, String measure, DoubleSupplier workload) {
    if (ONLY.matcher(measure).find()) {
      DoubleStream.generate(workload).limit(1 + RUNS).boxed().toList().stream()
          .skip(1)
          .forEach(value -> figures.add(measure, contender.name, value));
    }
  }

  private static double idleCpu(ProcessHandle run) {
    Duration before = run.info().totalCpuDuration().orElseThrow();
    long start = System.nanoTime();
    LockSupport.parkNanos(IDLE.toNanos());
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
