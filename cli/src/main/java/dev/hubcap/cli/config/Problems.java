package dev.hubcap.cli.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.yaml.snakeyaml.nodes.Node;

/** Collects what is wrong with one file, so that one run reports all of it. */
final class Problems {
  private record Problem(int line, String text) {}

  private final Path file;
  private final List<Problem> found = new ArrayList<>();

  Problems(Path file) {
    this.file = file;
  }

  static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  void add(int line, String path, String message) {
    found.add(
        new Problem(
            line, file + ":" + line + ": " + (path.isEmpty() ? "" : path + ": ") + message));
  }

  /** For a problem after which the rest of the file cannot be read. */
  ConfigException fatal(int line, String message) {
    add(line, "", message);
    return toException();
  }

  ConfigException unreadable(String message) {
    return new ConfigException(file + ": " + message);
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  ConfigException toException() {
    List<String> lines =
        found.stream()
            .sorted(Comparator.comparingInt(Problem::line))
            .map(Problem::text)
            .distinct()
            .toList();
    return new ConfigException(String.join("\n", lines));
  }
}
