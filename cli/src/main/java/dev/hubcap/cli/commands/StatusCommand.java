package dev.hubcap.cli.commands;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.operations.FeedStatus;
import dev.hubcap.cli.operations.NodeStatus;
import dev.hubcap.cli.operations.StatusProbe;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Host;
import dev.hubcap.cli.pipeline.Stage;
import dev.hubcap.cli.pipeline.StageState;
import dev.hubcap.cli.pipeline.StageStatus;
import dev.hubcap.schemas.Tag;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code hubcap status}. */
@Command(name = "status", description = "Show what each stage of each node is doing.")
public final class StatusCommand extends DeploymentCommand {
  @Option(names = "--json", description = "Report as JSON.")
  private boolean json;

  @Mixin private NodeChoice choice = new NodeChoice();

  @Override
  int run(Deployment deployment) {
    List<NodeSettings> chosen = choice.of(deployment);
    List<NodeStatus> nodes;
    Optional<FeedStatus> feeds;
    try (StatusProbe probe = new StatusProbe(deployment)) {
      nodes = probe.read(chosen);
      feeds =
          deployment.feeds().isSet()
              ? Optional.of(
                  FeedStatus.read(deployment, probe.isHostUp(), chosen.contains(deployment.hub())))
              : Optional.empty();
      if (!probe.isHostUp()) {
        err().println(Host.NOT_RUNNING);
      }
    }
    boolean healthy =
        nodes.stream().allMatch(NodeStatus::isHealthy)
            && feeds.stream().allMatch(FeedStatus::isHealthy);
    if (json) {
      ObjectNode report = jsonObject().put("healthy", healthy);
      ObjectNode byName = report.putObject("nodes");
      nodes.forEach(node -> write(node, byName.putObject(node.name())));
      feeds.ifPresent(found -> FeedListing.write(found, report.putObject("feeds")));
      print(report);
    } else {
      printTable(nodes);
      feeds.ifPresent(found -> FeedListing.lines(found).forEach(out()::println));
      out().println(healthy ? "Healthy." : "Not healthy.");
    }
    return healthy ? 0 : CommandException.BAD_ANSWER;
  }

  private static void write(NodeStatus node, ObjectNode into) {
    Tag tag = node.tag();
    into.put("hub", node.hub()).put("tag", tag == null ? null : tag.hex());
    stage(into, Stage.CAPTURE, node)
        .put("captured", node.capture().captured())
        .put("walHeldBytes", node.capture().walHeldBytes());
    stage(into, Stage.PROPAGATION, node)
        .put("records", node.propagation().records())
        .put("bytes", node.propagation().bytes());
    stage(into, Stage.APPLY, node)
        .put("applied", node.apply().applied())
        .put("errors", node.apply().errors())
        .put("lagMillis", node.apply().lagMillis());
    into.put("awaitsSnapshot", node.awaitsSnapshot());
    InstantiationReport.write(node.copies(), into);
  }

  private static ObjectNode stage(ObjectNode into, Stage stage, NodeStatus node) {
    StageStatus status = requireNonNull(node.stages().get(stage));
    return into.putObject(stage.toString())
        .put("state", status.state().toString())
        .put("lastError", status.error());
  }

  private void printTable(List<NodeStatus> nodes) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "NODE",
            "TAG",
            "CAPTURE",
            "CAPTURED",
            "PROPAGATION",
            "RECORDS",
            "BYTES",
            "APPLY",
            "APPLIED",
            "ERRORS",
            "LAG MS"));
    Set<String> remarks = new LinkedHashSet<>();
    for (NodeStatus node : nodes) {
      Tag tag = node.tag();
      rows.add(
          Stream.<@Nullable Object>of(
                  node.name(),
                  node.hub() ? "NULL" : tag == null ? null : tag.hex(),
                  node.capture().status().state(),
                  node.capture().captured(),
                  node.propagation().status().state(),
                  node.propagation().records(),
                  node.propagation().bytes(),
                  node.apply().status().state(),
                  node.apply().applied(),
                  node.apply().errors(),
                  node.apply().lagMillis())
              .map(cell -> Objects.toString(cell, "?"))
              .toList());
      if (node.awaitsSnapshot()) {
        remarks.add(
            "A copy to %s has not taken its snapshot, so the router forgets no rows. If that command has ended, run it again, or hubcap init."
                .formatted(node.name()));
      }
      node.stages()
          .forEach(
              (stage, status) -> {
                if (status.error() != null) {
                  remarks.add(
                      status.state() == StageState.ABORTED
                          ? "The %s of %s has aborted. %s"
                              .formatted(stage, node.name(), status.error())
                          : status.error());
                }
              });
    }
    Text.table(rows).forEach(out()::println);
    nodes.stream()
        .flatMap(node -> InstantiationReport.lines(node.name(), node.copies()).stream())
        .forEach(line -> out().println(Text.printable(line)));
    remarks.forEach(remark -> out().println(Text.printable(remark)));
  }
}
