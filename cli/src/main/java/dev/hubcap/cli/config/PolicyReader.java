package dev.hubcap.cli.config;

import dev.hubcap.router.conflict.Policy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads the keys of a {@code conflicts} entry that say who wins. */
final class PolicyReader {
  private static final List<String> NAMES =
      List.of("latest", "earliest", "hub", "priority", "maximum", "minimum");
  private static final Pattern CLASS_NAME =
      Pattern.compile("(?!.*\\.(class|java|jar)$)[\\p{javaJavaIdentifierPart}.]+");

  private final Path file;
  private final List<String> nodes;

  PolicyReader(Path file, List<String> nodes) {
    this.file = file;
    this.nodes = nodes;
  }

  Optional<Policy> read(Block entry, Optional<List<String>> group) {
    Optional<Setting> resolver = entry.optional("resolver");
    if (resolver.isPresent()) {
      for (String key : List.of("resolve", "by", "nodes")) {
        refuse(entry, key, "does not go with resolver; keep one");
      }
      return resolver(entry, resolver.get());
    }
    if (!entry.isMisspelt("resolver")) {
      refuse(entry, "jar", "needs resolver, the name of a class in it");
    }
    if (entry.isMisspelt("resolve")) {
      return Optional.empty();
    }
    return entry
        .parse("resolve", PolicyReader::name, "latest")
        .flatMap(name -> builtIn(entry, name, group));
  }

  private Optional<Policy> builtIn(Block entry, String name, Optional<List<String>> group) {
    if (!name.equals("priority")) {
      refuse(entry, "nodes", "goes only with resolve: priority");
    }
    if (!name.equals("maximum") && !name.equals("minimum")) {
      refuse(entry, "by", "goes only with resolve: maximum or minimum");
    }
    return switch (name) {
      case "earliest" -> Optional.of(new Policy.Earliest());
      case "hub" -> Optional.of(new Policy.Hub());
      case "priority" ->
          entry
              .required("nodes", "the nodes, strongest first, as in nodes: [hub, s1]")
              .map(value -> new Policy.Priority(ranking(value)));
      case "maximum", "minimum" ->
          by(entry, group).map(column -> new Policy.Extreme(column, name.equals("maximum")));
      default -> Optional.of(new Policy.Latest());
    };
  }

  private static Optional<String> by(Block entry, Optional<List<String>> group) {
    if (entry.optional("by").isEmpty() && group.filter(all -> all.size() <= 1).isPresent()) {
      return group.orElseThrow().stream().findFirst();
    }
    return entry
        .required("by", "the column to compare, as in by: version")
        .flatMap(value -> value.parse(PolicyReader::column));
  }

  private List<String> ranking(Setting value) {
    Optional<List<Setting>> items = value.list("[hub, s1]");
    if (items.filter(List::isEmpty).isPresent()) {
      value.report("expected at least one node");
    }
    List<String> ranking = new ArrayList<>();
    for (Setting item : items.orElse(List.of())) {
      item.parse(text -> nextNode(text, ranking)).ifPresent(ranking::add);
    }
    return ranking;
  }

  private String nextNode(String text, List<String> earlier) {
    // Without any node, that is the problem to report.
    if (!nodes.isEmpty() && !nodes.contains(text)) {
      throw new IllegalArgumentException("no such node; " + advice(text, nodes));
    }
    if (earlier.contains(text)) {
      throw new IllegalArgumentException("node " + text + " is already in the list; keep one");
    }
    return text;
  }

  private Optional<Policy> resolver(Block entry, Setting value) {
    Optional<String> className = value.parse(PolicyReader::className);
    Optional<Path> jar =
        entry
            .required("jar", "the file that holds the class, as in jar: ./resolvers.jar")
            .flatMap(
                path ->
                    path.parse(
                        text ->
                            DeploymentReader.path(file, text, "a file, as in ./resolvers.jar")));
    return className.flatMap(name -> jar.map(path -> new Policy.Resolver(name, path)));
  }

  private static String name(String text) {
    if (!NAMES.contains(text)) {
      throw new IllegalArgumentException("unknown rule; " + advice(text, NAMES));
    }
    return text;
  }

  private static String advice(String text, List<String> known) {
    return Suggestions.closest(text, known)
        .map(meant -> "did you mean " + meant + "?")
        .orElse("expected one of " + String.join(", ", known));
  }

  static String className(String text) {
    if (NAMES.contains(text)) {
      throw new IllegalArgumentException(
          "expected a Java class; did you mean resolve: " + text + "?");
    }
    if (!CLASS_NAME.matcher(text).matches()) {
      throw new IllegalArgumentException("expected a Java class, as in com.example.StockResolver");
    }
    return text;
  }

  static String column(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("expected a column's name");
    }
    return text;
  }

  private static void refuse(Block entry, String key, String message) {
    entry.optional(key).ifPresent(value -> value.report(message));
  }
}
