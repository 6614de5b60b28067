package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Connectors;
import dev.hubcap.cli.pipeline.Deadline;
import dev.hubcap.cli.pipeline.Host;
import dev.hubcap.cli.pipeline.RouterLink;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.schemas.records.RouterCommand;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code hubcap remove}. */
@Command(
    name = "remove",
    description = "Give up, for good, a spoke that has been taken out of the file.")
public final class RemoveCommand extends DeploymentCommand {
  @Parameters(paramLabel = "NODE")
  private String node = "";

  @Option(names = "--dry-run", description = "Say what would be done.")
  private boolean dryRun;

  @Mixin private Timeout timeout = new Timeout();

  @Override
  int run(Deployment deployment) {
    if (deployment.node(node).isPresent()) {
      throw CommandException.wrongUsage(
          "Node %s is still in use. Take it out of %s first.".formatted(node, deployment.file()));
    }
    Deadline deadline = timeout.start();
    if (!Host.isUp(deployment)) {
      throw CommandException.failed(Host.NOT_RUNNING);
    }
    try (TopicReader topics = new TopicReader(deployment)) {
      RouterLink router = new RouterLink(deployment, topics);
      if (router.state(deadline).member(node).filter(member -> member.tag() != null).isEmpty()) {
        throw CommandException.wrongUsage("No spoke named %s has joined.".formatted(node));
      }
      if (!dryRun) {
        new Connectors(deployment).remove(node);
        router.send(List.of(new RouterCommand.Leave(node)), deadline);
      }
    }
    out()
        .printf(
            "Node %s %s nothing more. Its slot keeps WAL until Hubcap is removed from its database.%n",
            node, dryRun ? "would get" : "gets");
    return 0;
  }
}
