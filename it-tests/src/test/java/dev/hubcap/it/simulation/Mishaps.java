package dev.hubcap.it.simulation;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RouterCommand;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** What goes wrong in a history, and what operators do about it. */
final class Mishaps {
  private final Network network;
  private final Set<Feature> features;
  private final Workload workload;
  private final SplittableRandom random;

  Mishaps(Network network, Set<Feature> features, Workload workload) {
    this.network = network;
    this.features = features;
    this.workload = workload;
    this.random = network.random;
    network.faultRate = features.contains(Feature.CRASHES) ? 0.03 : 0;
  }

  void strike(Network.Node node) {
    Database database = node.database();
    switch (random.nextInt(9)) {
      case 0 -> when(Feature.CRASHES, network.router::crash);
      case 1 -> when(Feature.CRASHES, node.applier()::crash);
      case 2 -> when(Feature.CRASHES, node.capture()::restart);
      case 3 -> when(Feature.PAUSES, () -> pause(node, random.nextInt(3) == 0));
      // A repair from a drifted spoke would be an order to overwrite the hub.
      case 4 ->
          when(
              Feature.REPAIRS,
              () ->
                  repair(
                      features.contains(Feature.DRIFT) ? network.hub() : database,
                      workload.anyKey()));
      case 5, 6 -> when(Feature.PARKING, () -> constrain(database));
      default ->
          database.parked.keySet().stream()
              .filter(scn -> random.nextBoolean())
              .forEach(database.retries::add);
    }
  }

  /** Mends every cause, lets all that is under way arrive, and retries what was parked. */
  void heal() {
    network.faultRate = 0;
    for (Network.Node node : network.nodes) {
      node.database().refuses = row -> false;
      pause(node, false);
    }
    if (random.nextBoolean()) {
      network.settle();
    }
    do {
      network.nodes.forEach(
          node -> node.database().retries.addAll(node.database().parked.keySet()));
      network.settle();
    } while (network.nodes.stream().anyMatch(node -> !node.database().parked.isEmpty()));
  }

  /** As verify does it: the row goes through the source's log while it is locked. */
  static void repair(Database source, Tables.Key key) {
    if (!source.locked) {
      source.append(
          List.of(
              new Change.RowReport(
                  Change.Reason.REPAIR,
                  key.table(),
                  Row.ofText(Integer.toString(key.id())),
                  source.rows.get(key),
                  null,
                  source.progress.scn())));
    }
  }

  private void constrain(Database database) {
    String forbidden = Integer.toString(random.nextInt(3));
    database.refuses =
        random.nextInt(4) == 0 ? row -> false : row -> forbidden.equals(row.text(Tables.A));
  }

  private void pause(Network.Node node, boolean paused) {
    network.router.command(new RouterCommand.Propagate(node.name(), paused));
  }

  private void when(Feature feature, Runnable mishap) {
    if (features.contains(feature)) {
      mishap.run();
    }
  }
}
