package dev.hubcap.cli.operations;

import static java.util.stream.Collectors.joining;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.databases.postgres.NodeRecord;
import dev.hubcap.databases.postgres.NodeSetup;
import dev.hubcap.databases.postgres.SequenceSetup;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.Topics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says in words what {@code init} will do to nodes that have passed its checks. */
public final class InitPlan {
  private static final int NAMED_TABLES = 8;

  private InitPlan() {}

  /** The steps for each node; none for one that is as it should be. */
  public static Map<String, List<String>> of(Deployment deployment, Survey survey) {
    Map<String, List<String>> plan = new LinkedHashMap<>();
    SequenceSetup sequences = survey.sequences();
    for (NodeSettings settings : survey.nodes()) {
      NodeSetup node = survey.node(settings.name());
      Optional<NodeRecord> record = node.record();
      List<String> steps = new ArrayList<>();
      if (record.filter(NodeRecord::joined).isEmpty()) {
        Topics topics = new Topics(deployment.name());
        steps.add(
            "create the schema hubcap, its event triggers, and the publication and slot "
                + node.slotName());
        steps.add(
            "create the topics %s and %s"
                .formatted(topics.capture(node.node()), topics.apply(node.node())));
      } else if (!record.get().patterns().equals(Survey.patterns(deployment))) {
        steps.add("take over the new replicate setting");
      }
      Set<TableName> selected = node.selectedTables();
      Set<TableName> replicated = node.replicatedTables();
      step(steps, "stop replicating %s", without(replicated, selected));
      if (settings.hub()) {
        step(
            steps,
            "set REPLICA IDENTITY FULL on, and start replicating, %s",
            without(selected, replicated));
      } else {
        List<TableName> lacking = survey.lacking(node.node());
        List<TableName> present = lacking.stream().filter(node::has).toList();
        step(
            steps,
            "copy from the hub the definition and rows of %s",
            without(lacking, Set.copyOf(present)));
        step(steps, "keep, fill if empty, and start replicating %s", present);
        step(
            steps,
            "leave local and NOT replicate what the hub lacks: %s",
            without(without(selected, replicated), Set.copyOf(lacking)));
      }
      steps.addAll(sequences.steps(node.node()));
      plan.put(node.node(), steps);
    }
    return plan;
  }

  private static List<TableName> without(Collection<TableName> tables, Set<TableName> others) {
    return tables.stream().filter(table -> !others.contains(table)).toList();
  }

  private static void step(List<String> steps, String template, List<TableName> tables) {
    if (!tables.isEmpty()) {
      String names =
          tables.stream().limit(NAMED_TABLES).map(TableName::toString).collect(joining(", "));
      steps.add(
          template.replace(
              "%s",
              tables.size() > NAMED_TABLES
                  ? names + " and " + (tables.size() - NAMED_TABLES) + " more tables"
                  : names));
    }
  }
}
