package dev.hubcap.it.simulation;

import static dev.hubcap.it.simulation.Violation.Guarantee.EQUAL_NODES;
import static dev.hubcap.it.simulation.Violation.Guarantee.EXACTLY_ONCE;
import static dev.hubcap.it.simulation.Violation.Guarantee.EXACT_SUMS;
import static dev.hubcap.it.simulation.Violation.Guarantee.HUB_KEEPS_ITS_ROWS;
import static dev.hubcap.it.simulation.Violation.Guarantee.NO_FALSE_DRIFT;
import static dev.hubcap.it.simulation.Violation.Guarantee.WINDOW_EMPTIES;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What must hold once a random history has come to rest. */
final class Outcome {
  static final String DRIFTED = "drifted";

  private final Network network;
  private final Workload workload;
  private final Set<Feature> features;

  Outcome(Network network, Workload workload, Set<Feature> features) {
    this.network = network;
    this.workload = workload;
    this.features = features;
  }

  /** Takes the row in which a spoke had drifted, or null. */
  void check(Tables.Key drifted) {
    requireEqualNodes(network);
    for (Network.Node node : network.nodes) {
      Violation.unless(
          node.database().receipts.equals(workload.receipts),
          EXACTLY_ONCE,
          () -> node.name() + " has " + node.database().receipts + " of " + workload.receipts);
    }
    if (hasNone(Feature.DELETES, Feature.TRUNCATES)) {
      workload.keys.stream()
          .filter(key -> !key.equals(drifted))
          .forEach(key -> requireSum(key, EXACT_SUMS));
    }
    if (drifted != null) {
      requireHubKeptItsRow(drifted);
    } else {
      List<Change.Conflict> alarms =
          network.topics.conflicts().stream()
              .filter(entry -> entry.kind().equals("drift"))
              .toList();
      Violation.unless(alarms.isEmpty(), NO_FALSE_DRIFT, alarms::toString);
    }
    Violation.unless(
        network.router.state().window().rows() == 0 && network.router.leftOnDisk().isEmpty(),
        WINDOW_EMPTIES,
        () -> network.router.state().window() + ", on disk " + network.router.leftOnDisk());
  }

  static void requireEqualNodes(Network network) {
    for (Network.Node node : network.nodes) {
      Violation.unless(
          node.database().rows.equals(network.hub().rows),
          EQUAL_NODES,
          () -> node.name() + " has " + node.database().rows + ", the hub " + network.hub().rows);
    }
  }

  private void requireHubKeptItsRow(Tables.Key key) {
    boolean onlyUpdates = hasNone(Feature.DELETES, Feature.TRUNCATES);
    if (onlyUpdates && features.contains(Feature.QUIET_HUB) && hasNone(Feature.PARKING)) {
      requireSum(key, HUB_KEEPS_ITS_ROWS);
    }
    Row row = network.hub().rows.get(key);
    if (row == null || !isDrifted(row)) {
      return;
    }
    // Where the hub's row may have been deleted first, there may be none to save.
    Violation.unless(
        network.topics.conflicts().stream()
            .filter(entry -> Tables.Key.of(entry.table(), entry.key()).equals(key))
            .anyMatch(entry -> !onlyUpdates || savesSoundRow(entry)),
        HUB_KEEPS_ITS_ROWS,
        () -> "the hub has " + row + ", and the conflict log lacks what it had");
  }

  private static boolean isDrifted(Row row) {
    return DRIFTED.equals(row.text(Tables.WITNESS)) || Tables.number(row, Tables.SUM) < -500;
  }

  private static boolean savesSoundRow(Change.Conflict entry) {
    return Stream.of(entry.incoming(), entry.existing())
        .anyMatch(row -> row != null && !isDrifted(row));
  }

  private void requireSum(Tables.Key key, Violation.Guarantee guarantee) {
    Row row = network.hub().rows.get(key);
    int sum = workload.sums.getOrDefault(key, 0);
    Violation.unless(
        row != null && Tables.number(row, Tables.SUM) == sum,
        guarantee,
        () -> key + " is " + row + ", but its sum is " + sum);
  }

  private boolean hasNone(Feature... some) {
    return Arrays.stream(some).noneMatch(features::contains);
  }
}
