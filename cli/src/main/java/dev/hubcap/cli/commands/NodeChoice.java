package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.config.Suggestions;
import dev.hubcap.cli.pipeline.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Which nodes a command visits. One of forty stores is always offline. */
final class NodeChoice {
  @Option(
      names = "--node",
      paramLabel = "NODE",
      split = ",",
      description = "Visit only these nodes.")
  private List<String> only = new ArrayList<>();

  @Option(
      names = "--except",
      paramLabel = "NODE",
      split = ",",
      description = "Leave these nodes out.")
  private List<String> except = new ArrayList<>();

  List<NodeSettings> of(Deployment deployment) {
    Stream.concat(only.stream(), except.stream()).forEach(name -> named(deployment, name));
    List<NodeSettings> chosen =
        deployment.nodes().stream()
            .filter(
                node ->
                    (only.isEmpty() || only.contains(node.name())) && !except.contains(node.name()))
            .toList();
    if (chosen.isEmpty()) {
      throw CommandException.wrongUsage("--node and --except leave no node to visit.");
    }
    return chosen;
  }

  static NodeSettings named(Deployment deployment, String name) {
    List<String> names = deployment.nodes().stream().map(NodeSettings::name).toList();
    return deployment
        .node(name)
        .orElseThrow(
            () ->
                CommandException.wrongUsage(
                    "%s has no node %s. %s"
                        .formatted(
                            deployment.file(),
                            name,
                            Suggestions.closest(name, names)
                                .map(close -> "Did you mean " + close + "?")
                                .orElse("Its nodes are " + String.join(", ", names) + "."))));
  }
}
