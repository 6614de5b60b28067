package dev.hubcap.cli.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses text into one YAML tree that is finite and small enough to walk, aliases followed. */
final class YamlDocument {
  private static final int MAX_DEPTH = 50;
  private static final long MAX_EXPANDED_SIZE = 16 << 20;
  private static final int SIZE_OF_A_NODE = 16;

  /** The tags that untagged YAML can get. Any other would be dropped from the value unseen. */
  private static final Set<Tag> TAGS =
      Set.of(
          Tag.MAP,
          Tag.SEQ,
          Tag.STR,
          Tag.INT,
          Tag.FLOAT,
          Tag.BOOL,
          Tag.NULL,
          Tag.TIMESTAMP,
          Tag.MERGE);

  private final Problems problems;
  private long expandedSize;

  private YamlDocument(Problems problems) {
    this.problems = problems;
  }

  static Node compose(String text, Problems problems) {
    List<Node> documents = documents(text, problems);
    if (documents.isEmpty()) {
      throw problems.fatal(1, "the file is empty; it needs at least name and nodes");
    }
    if (documents.size() > 1) {
      throw problems.fatal(
          Problems.lineOf(documents.get(1)),
          "a second YAML document starts here; a file describes one deployment, so remove the ---");
    }
    Node root = documents.get(0);
    new YamlDocument(problems).check(root, 0);
    return root;
  }

  private static List<Node> documents(String text, Problems problems) {
    LoaderOptions options = new LoaderOptions();
    // The default of 50 would refuse 51 spokes that share an anchor. check() bounds them instead.
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setNestingDepthLimit(MAX_DEPTH);
    // No object is ever built from a tag, and check() has the better message.
    options.setTagInspector(tag -> true);
    StreamReader reader = new StreamReader(text);
    List<Node> documents = new ArrayList<>();
    try {
      Composer composer = new Composer(new ParserImpl(reader, options), new Resolver(), options);
      while (documents.size() < 2 && composer.checkNode()) {
        Node document = composer.getNode();
        if (!(document instanceof ScalarNode scalar && scalar.getValue().isEmpty())) {
          documents.add(document);
        }
      }
    } catch (MarkedYAMLException e) {
      throw SyntaxErrors.explain(e, text, problems);
    } catch (RuntimeException e) {
      boolean deep = String.valueOf(e.getMessage()).startsWith("Nesting Depth");
      throw problems.fatal(
          reader.getLine() + 1,
          deep ? "nested more than " + MAX_DEPTH + " levels deep" : "not valid YAML");
    }
    return documents;
  }

  private void check(Node node, int depth) {
    int line = Problems.lineOf(node);
    expandedSize +=
        SIZE_OF_A_NODE + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
    if (expandedSize > MAX_EXPANDED_SIZE || depth > MAX_DEPTH) {
      throw problems.fatal(
          line, "aliases repeat this part too often, or without end; use fewer aliases");
    }
    if (!TAGS.contains(node.getTag())) {
      throw problems.fatal(
          line, "YAML tags are not supported; put a value that starts with ! in quotes");
    }
    if (node instanceof SequenceNode list) {
      list.getValue().forEach(item -> check(item, depth + 1));
    } else if (node instanceof MappingNode map) {
      for (NodeTuple entry : map.getValue()) {
        check(entry.getKeyNode(), depth + 1);
        check(entry.getValueNode(), depth + 1);
      }
    }
  }
}
