package dev.hubcap.it.simulation;

import static dev.hubcap.it.simulation.Violation.Guarantee.EXACT_SUMS;
import static dev.hubcap.it.simulation.Violation.Guarantee.FEW_CORRECTIONS;
import static dev.hubcap.it.simulation.Violation.Guarantee.ONE_ROUND_TRIP;

import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.SplittableRandom;

/** Histories of one row that is never still, over links that hold a few records each. */
final class HotRow {
  private static final Tables.Key KEY = new Tables.Key(Tables.ITEM, 0);
  private static final int TICKS = 150;
  private static final double MOST_CORRECTIONS_PER_WRITE = 1.25;

  private final Network network;
  private final int delay;

  private HotRow(Network.Setup setup) {
    SplittableRandom random = new SplittableRandom(setup.seed());
    ConflictRules rules =
        RuleSets.CONFIGURED.get((int) (setup.seed() % RuleSets.CONFIGURED.size()));
    network = new Network(setup, random, rules, 1_000, 1_000);
    delay = random.nextInt(1, 6);
    for (int left = random.nextInt(2, 5); left > 0; left--) {
      Network.Node node = network.admit(random.nextInt(-1_000, 1_000));
      node.database().rows.put(KEY, Workload.firstRow(0));
      network.nodes.add(node);
    }
  }

  /** Every node adds to the row on every tick. */
  static void everyNodeAdds(Network.Setup setup) {
    HotRow history = new HotRow(setup);
    Network network = history.network;
    for (int tick = 1; tick <= TICKS; tick++) {
      for (Network.Node node : network.nodes) {
        update(node, Tables.SUM, Tables.number(node.database().rows.get(KEY), Tables.SUM) + 1);
        history.pump(node);
      }
      if (tick % 30 == 0) {
        history.requireFewCorrections(tick * network.nodes.size());
      }
    }
    for (Network.Node node : network.nodes) {
      Row row = node.database().rows.get(KEY);
      Violation.unless(
          Tables.number(row, Tables.SUM) > TICKS * 3 / 2,
          EXACT_SUMS,
          () -> node.name() + " shows few remote writes under load: " + row);
    }
    network.settle();
    Outcome.requireEqualNodes(network);
    Row row = network.hub().rows.get(KEY);
    Violation.unless(
        Tables.number(row, Tables.SUM) == TICKS * network.nodes.size(), EXACT_SUMS, row::toString);
  }

  /** One node keeps updating, and another clashes with it once, with a value far above or below. */
  static void oneNodeKeepsUpdating(Network.Setup setup) {
    HotRow history = new HotRow(setup);
    Network network = history.network;
    int size = network.nodes.size();
    int busy = network.random.nextInt(size);
    Network.Node writer = network.nodes.get(busy);
    Network.Node rival = network.nodes.get((busy + network.random.nextInt(1, size)) % size);
    int lastUnaware = 0;
    for (int tick = 1; tick <= TICKS / 2; tick++) {
      update(writer, Tables.A, tick);
      lastUnaware = history.hasApplied(writer, rival) ? lastUnaware : tick;
      if (tick == 10) {
        update(rival, Tables.A, network.random.nextBoolean() ? 9_999 : -9_999);
      }
      network.nodes.forEach(history::pump);
    }
    network.settle();
    Outcome.requireEqualNodes(network);
    int aware = lastUnaware + 1;
    List<Change.Conflict> lost =
        network.topics.conflicts().stream()
            .filter(
                entry ->
                    entry.origin().equals(writer.name())
                        && Tables.number(entry.incoming(), Tables.A) >= aware)
            .filter(entry -> !entry.result().sameAt(Tables.A, entry.incoming()))
            .toList();
    Row row = network.hub().rows.get(KEY);
    Violation.unless(
        lost.isEmpty() && Tables.number(row, Tables.A) == TICKS / 2,
        ONE_ROUND_TRIP,
        () -> "the row is " + row + ", and from update " + aware + " on these lost: " + lost);
  }

  private boolean hasApplied(Network.Node node, Network.Node origin) {
    return network.topics.of(node.name()).stream()
        .anyMatch(
            record ->
                record.origin().equals(origin.name())
                    && record.lastScn() <= node.database().progress.scn());
  }

  private void requireFewCorrections(int writes) {
    int corrections =
        network.nodes.stream()
            .mapToInt(node -> network.topics.items(node.name(), Change.Correction.class).size())
            .sum();
    Violation.unless(
        corrections <= MOST_CORRECTIONS_PER_WRITE * writes,
        FEW_CORRECTIONS,
        () -> corrections + " for " + writes + " writes");
  }

  private static void update(Network.Node node, int column, int value) {
    Database database = node.database();
    Row before = database.rows.get(KEY);
    database.append(
        List.of(database.write(Tables.ITEM, before, Tables.with(before, column, value))));
  }

  /** A link lets out what is beyond its length, and now and then one more, so that none sticks. */
  private void pump(Network.Node node) {
    network.now++;
    while (node.capture().isBehind()) {
      node.capture().step();
    }
    for (int left = node.capture().topic.size() - delay + network.random.nextInt(2);
        left > 0;
        left--) {
      network.route(node);
    }
    long waiting = network.topics.of(node.name()).size() - node.database().progress.resumeOffset();
    for (long left = waiting - delay + network.random.nextInt(2); left > 0; left--) {
      network.apply(node, 1);
    }
  }
}
