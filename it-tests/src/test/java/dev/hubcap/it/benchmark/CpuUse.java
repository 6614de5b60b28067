package dev.hubcap.it.benchmark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The processor time of each thread that this JVM's descendants have, as Linux counts it. */
final class CpuUse {
  private static final Pattern POSTGRES =
      Pattern.compile(
          "postgres: (?:.*(walsender|apply|checkpointer|walwriter|autovacuum|io worker))?.*");

  private final Map<Path, Spent> threads = new HashMap<>();

  private record Spent(String name, long nanos) {}

  static CpuUse now() {
    CpuUse use = new CpuUse();
    ProcessHandle.current().descendants().forEach(process -> use.read(process.pid()));
    return use;
  }

  /** One line, with the busiest first. */
  void printSince(CpuUse earlier) {
    Map<String, Double> seconds = byName(earlier);
    double total = seconds.values().stream().mapToDouble(Double::doubleValue).sum();
    System.out.printf(
        "  %.0f ms of CPU: %s%n",
        total * 1000,
        seconds.entrySet().stream()
            .filter(entry -> entry.getValue() > total / 100)
            .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
            .map(entry -> "%s %.0f".formatted(entry.getKey(), entry.getValue() * 1000))
            .collect(joining(", ")));
  }

  private Map<String, Double> byName(CpuUse earlier) {
    Map<String, Double> seconds = new HashMap<>();
    threads.forEach(
        (thread, spent) ->
            seconds.merge(
                spent.name(),
                (spent.nanos() - earlier.threads.getOrDefault(thread, new Spent("", 0)).nanos())
                    / 1e9,
                Double::sum));
    return seconds;
  }

  private void read(long pid) {
    Path process = Path.of("/proc/" + pid);
    try (Stream<Path> tasks = Files.list(process.resolve("task"))) {
      Matcher postgres =
          POSTGRES.matcher(Files.readString(process.resolve("cmdline")).replace('\0', ' '));
      for (Path task : tasks.toList()) {
        String name =
            postgres.matches()
                ? "postgres " + Objects.requireNonNullElse(postgres.group(1), "session")
                : Files.readString(task.resolve("comm")).strip().replaceAll("[-#]?\\d+$", "");
        String nanos = Files.readString(task.resolve("schedstat")).split(" ", 2)[0];
        threads.put(task, new Spent(name, Long.parseLong(nanos)));
      }
    } catch (IOException ended) {
      // What a process spent goes uncounted once it has ended.
    }
  }
}
