package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.operations.Barrier;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Deadline;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.cli.pipeline.Host;
import dev.hubcap.cli.pipeline.RouterLink;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.NodeMonitor;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code hubcap wait}. */
@Command(
    name = "wait",
    description = "Return when all that was committed before is applied everywhere.")
public final class WaitCommand extends DeploymentCommand {
  @Option(names = "--json", description = "Report as JSON.")
  private boolean json;

  @Mixin private Timeout timeout = new Timeout();
  @Mixin private NodeChoice choice = new NodeChoice();

  @Override
  int run(Deployment deployment) {
    List<NodeSettings> nodes = choice.of(deployment);
    Deadline deadline = timeout.start();
    try {
      deadline.untilTrue(() -> Host.isUp(deployment), () -> Host.NOT_RUNNING);
      try (TopicReader topics = new TopicReader(deployment)) {
        new Barrier(deployment, new RouterLink(deployment, topics), deadline, false)
            .pass(nodes, nodes);
      }
      nodes.forEach(node -> requireNoMisses(deployment, node));
    } catch (CommandException | NodeException e) {
      if (json) {
        print(jsonObject().put("settled", false).put("reason", e.getMessage()));
      }
      throw e;
    }
    if (json) {
      print(jsonObject().put("settled", true));
    }
    return 0;
  }

  private static void requireNoMisses(Deployment deployment, NodeSettings node) {
    try (NodeMonitor monitor = NodeMonitor.open(Endpoints.of(node), deployment.name(), "wait")) {
      long misses = monitor.misses();
      if (misses > 0) {
        throw CommandException.failed(
            "All is applied, but at %s, %d changes clashed with other writes, so the nodes may differ. See the table hubcap.miss there."
                .formatted(node.name(), misses));
      }
    }
  }
}
