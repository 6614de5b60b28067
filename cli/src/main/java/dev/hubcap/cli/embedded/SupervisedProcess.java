package dev.hubcap.cli.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A PostgreSQL program that cannot outlive this JVM, with no shutdown hook: see supervise.sh. */
final class SupervisedProcess {
  private final Process supervisor;
  private final Path log;
  private final long logStart;

  private SupervisedProcess(Process supervisor, Path log, long logStart) {
    this.supervisor = supervisor;
    this.log = log;
    this.logStart = logStart;
  }

  /** Runs {@code command} behind {@code launcher}, and appends its output to {@code log}. */
  static SupervisedProcess start(List<String> launcher, List<String> command, Path log)
      throws IOException {
    List<String> line = new ArrayList<>();
    // In a session of its own, Ctrl-C does not take the server from under clients that are still
    // closing. Without setsid (macOS) the server gets the signal too, and stops.
    Stream.of("/usr/bin/setsid", "/bin/setsid")
        .filter(setsid -> Files.isExecutable(Path.of(setsid)))
        .findFirst()
        .ifPresent(line::add);
    line.addAll(launcher);
    line.addAll(List.of("/bin/sh", "-c", script(), "hubcap-supervisor"));
    line.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(new File("/"))
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    // The user's PG* variables are meant for other servers, and the rest may hold passwords.
    builder.environment().keySet().retainAll(List.of("PATH"));
    long logStart = log.toFile().length();
    return new SupervisedProcess(builder.start(), log, logStart);
  }

  void signal(String name) {
    try {
      supervisor.getOutputStream().write((name + "\n").getBytes(UTF_8));
      supervisor.getOutputStream().flush();
    } catch (IOException e) {
      if (!awaitExit(Duration.ofSeconds(1))) {
        throw new IllegalStateException("Cannot signal PostgreSQL; see " + log, e);
      }
    }
  }

  /** Whether it ended in time. An interrupt does not cut the wait short, and is kept. */
  boolean awaitExit(Duration limit) {
    return supervisor
        .onExit()
        .thenApply(ended -> true)
        .completeOnTimeout(false, limit.toMillis(), MILLISECONDS)
        .join();
  }

  boolean isAlive() {
    return supervisor.isAlive();
  }

  boolean succeeded() {
    return !supervisor.isAlive() && supervisor.exitValue() == 0;
  }

  /** The last lines that this run wrote. */
  String lastOutput() throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(logStart);
      List<String> lines = new String(in.readAllBytes(), UTF_8).lines().toList();
      return String.join("\n", lines.subList(Math.max(0, lines.size() - 8), lines.size()));
    }
  }

  private static String script() throws IOException {
    try (InputStream in = SupervisedProcess.class.getResourceAsStream("supervise.sh")) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8);
    }
  }
}
