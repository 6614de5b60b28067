package dev.hubcap.cli.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One value and its place in the file. A method that returns nothing has reported why, so readers
 * go on and find the other problems.
 */
record Setting(String path, int line, Node node, Variables variables, Problems problems) {
  /** What word processors and web pages put in place of quotes and spaces. YAML would keep them. */
  private static final Pattern PASTED =
      Pattern.compile("[“”„‘’].*[“”‘’]|[\\p{Zs}\\p{Cf}].*|.*[\\p{Zs}\\p{Cf}]");

  void report(String message) {
    problems.add(line, path, message);
  }

  /** Reports on a key that is absent from this block, so has no line of its own. */
  void reportMissing(String key, String expected) {
    problems.add(line, pathOf(key), "missing; expected " + expected);
  }

  String pathOf(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  Setting at(String path, Node place, Node value) {
    return new Setting(path, Problems.lineOf(place), value, variables, problems);
  }

  boolean isNull() {
    return node instanceof ScalarNode && node.getTag().equals(Tag.NULL);
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  /** The text as written, with variables expanded. It may be empty or have several lines. */
  Optional<String> text() {
    if (!(node instanceof ScalarNode scalar)) {
      return refuse(
          "expected one value, not "
              + shape()
              + "; put text that has [ ] { } or a colon in quotes");
    }
    if (isNull()) {
      return refuse("has no value; give one, in quotes if it is null or ~ or starts with # or &");
    }
    if (scalar.isPlain()
        && scalar.getStartMark().getLine() != scalar.getEndMark().getLine()
        && scalar.getValue().matches("(?s).*\\s.*")) {
      // YAML joins a line that is indented too far to the value above it.
      return refuse(
          "the value runs on into the next line; check the indentation, or put it in quotes");
    }
    if (scalar.isPlain() && PASTED.matcher(scalar.getValue()).matches()) {
      return refuse(
          "the value has curly quotes around it or an invisible character at one end; retype it, or put it in straight quotes");
    }
    return variables.expand(scalar.getValue(), this::report);
  }

  /** One line of text, converted by a parser that explains itself by IllegalArgumentException. */
  <T> Optional<T> parse(Function<String, T> parser) {
    Optional<String> text = text();
    if (text.isPresent() && text.get().chars().anyMatch(Character::isISOControl)) {
      return refuse(
          "the value has a line break or control character; remove it, or use single quotes if a backslash is meant");
    }
    try {
      return text.map(parser);
    } catch (IllegalArgumentException e) {
      return refuse(String.valueOf(e.getMessage()));
    }
  }

  Optional<List<Setting>> list(String example) {
    if (!(node instanceof SequenceNode list)) {
      return refuse("expected a list, as in " + example);
    }
    List<Setting> items = new ArrayList<>();
    for (Node item : list.getValue()) {
      items.add(at(path + "[" + items.size() + "]", item, item));
    }
    return Optional.of(items);
  }

  /** The keys under this one. A block whose lines are all commented out has none. */
  Optional<Block> block(String example) {
    if (!isNull() && !(node instanceof MappingNode)) {
      return refuse("expected keys and values, as in " + example + ", not " + shape());
    }
    return Optional.of(new Block(this));
  }

  private String shape() {
    return isList() ? "a list" : node instanceof MappingNode ? "keys and values" : "text";
  }

  private <T> Optional<T> refuse(String message) {
    report(message);
    return Optional.empty();
  }

  /** A YAML node prints its content. */
  @Override
  public String toString() {
    return path;
  }
}
