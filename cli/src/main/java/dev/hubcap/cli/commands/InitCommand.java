package dev.hubcap.cli.commands;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.conflicts.RulesCheck;
import dev.hubcap.cli.operations.InitPlan;
import dev.hubcap.cli.operations.Initializer;
import dev.hubcap.cli.operations.Survey;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.DataDirLock;
import dev.hubcap.cli.pipeline.Pipeline;
import dev.hubcap.cli.pipeline.Resources;
import dev.hubcap.cli.pipeline.RouterLink;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.databases.postgres.Problem;
import dev.hubcap.databases.postgres.Scripts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code hubcap init}. */
@Command(
    name = "init",
    description =
        "Check and prepare every node, and copy the hub's tables to spokes that lack them.")
public final class InitCommand extends DeploymentCommand {
  @Option(names = "--dry-run", description = "Check, and say what would be done.")
  private boolean dryRun;

  @Option(
      names = "--print-grants",
      description = "Print the SQL that makes the replication user, and connect to nothing.")
  private boolean printGrants;

  @Option(names = "--json", description = "Report as JSON.")
  private boolean json;

  @Mixin private NodeChoice choice = new NodeChoice();

  @Override
  int run(Deployment deployment) {
    List<NodeSettings> chosen = choice.of(deployment);
    if (printGrants) {
      printGrants(deployment, chosen);
      return 0;
    }
    // Every copy comes from the hub.
    List<NodeSettings> nodes =
        deployment.nodes().stream().filter(node -> node.hub() || chosen.contains(node)).toList();
    try (Survey survey = Survey.of(deployment, nodes, !dryRun)) {
      List<Problem> problems =
          survey.problems().isEmpty() ? RulesCheck.run(deployment, err()) : survey.problems();
      problems = problems.isEmpty() ? HandlersCheck.run(deployment) : problems;
      if (!problems.isEmpty()) {
        report(problems, Map.of());
        return CommandException.BAD_ANSWER;
      }
      report(List.of(), InitPlan.of(deployment, survey));
      if (!dryRun) {
        carryOut(deployment, survey);
      }
    }
    return 0;
  }

  /** Without {@code run}, this process hosts the pipeline for as long as it needs one. */
  private void carryOut(Deployment deployment, Survey survey) {
    Optional<DataDirLock> lock = DataDirLock.tryTake(deployment.dataDir(), "init");
    try (Resources parts = new Resources()) {
      lock.ifPresent(held -> parts.add(Pipeline.start(deployment, held)));
      new Initializer(
              deployment,
              survey,
              new RouterLink(deployment, parts.add(new TopicReader(deployment))),
              err())
          .run();
    }
    err()
        .println(
            lock.isPresent()
                ? "Every node is ready. Start replication with hubcap run."
                : "Every node is ready.");
  }

  private void printGrants(Deployment deployment, List<NodeSettings> nodes) {
    List<String> users = nodes.stream().map(NodeSettings::user).distinct().toList();
    if (users.size() > 1) {
      throw CommandException.wrongUsage(
          "The nodes have different users. Choose one node's with --node.");
    }
    out().print(Scripts.grants(users.get(0), Survey.patterns(deployment)));
    out().flush();
  }

  private void report(List<Problem> problems, Map<String, List<String>> plan) {
    if (json) {
      ObjectNode report = jsonObject();
      ArrayNode listed = report.putArray("problems");
      problems.forEach(
          problem ->
              listed
                  .addObject()
                  .put("node", problem.node())
                  .put("what", problem.what())
                  .put("mend", problem.mend()));
      ObjectNode steps = report.putObject("steps");
      plan.forEach((node, ofNode) -> ofNode.forEach(steps.putArray(node)::add));
      print(report);
      return;
    }
    problems.forEach(
        problem ->
            err()
                .println(
                    Text.printable(
                        "%s: %s\n    %s"
                            .formatted(problem.node(), problem.what(), problem.mend()))));
    if (!problems.isEmpty()) {
      err()
          .printf(
              "%d %s. Nothing was changed.%n",
              problems.size(), problems.size() == 1 ? "problem" : "problems");
    }
    plan.forEach(
        (node, steps) ->
            (steps.isEmpty() ? List.of("nothing to do") : steps)
                .forEach(
                    step ->
                        out()
                            .println(
                                Text.printable(
                                    node
                                        + ": "
                                        + (dryRun && !steps.isEmpty() ? "would " : "")
                                        + step))));
  }
}
