package dev.hubcap.it.simulation;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The applications' transactions. Values come from a tiny range, so that A, B, A is common. */
final class Workload {
  static final String SOUND = "sound";

  final List<Tables.Key> keys = new ArrayList<>();

  /** What the nodes have added to each row's sum, all told. */
  final Map<Tables.Key, Integer> sums = new HashMap<>();

  final Map<Row, Integer> receipts = new HashMap<>();

  private final SplittableRandom random;
  private final Set<Feature> features;
  private final int ids;
  private int transactions;

  Workload(SplittableRandom random, Set<Feature> features) {
    this.random = random;
    this.features = features;
    this.ids = 1 + random.nextInt(3);
    for (int table : Tables.KEYED.subList(0, 1 + random.nextInt(2))) {
      IntStream.range(0, ids).forEach(id -> keys.add(new Tables.Key(table, id)));
    }
  }

  static Row firstRow(int id) {
    return Row.ofText(Integer.toString(id), "0", "0", "0", SOUND);
  }

  void fill(Database node) {
    keys.forEach(key -> node.rows.put(key, firstRow(key.id())));
  }

  Tables.Key anyKey() {
    return keys.get(random.nextInt(keys.size()));
  }

  void commitOn(Database node) {
    List<Change> changes = new ArrayList<>();
    int copies = random.nextInt(4);
    // Receipts of one copy are equal on all nodes. The others stand at both ends, to show a split.
    Row receipt = Row.ofText(copies == 1 ? "any" : "t" + transactions++, Integer.toString(copies));
    if (copies > 0) {
      changes.add(insert(node, receipt));
    }
    for (int left = 1 + random.nextInt(random.nextInt(10) == 0 ? 8 : 2); left > 0; left--) {
      changes.add(change(node, anyKey()));
    }
    for (int copy = 1; copy < copies; copy++) {
      changes.add(insert(node, receipt));
    }
    node.append(changes);
  }

  private Change insert(Database node, Row receipt) {
    node.receipts.merge(receipt, 1, Integer::sum);
    receipts.merge(receipt, 1, Integer::sum);
    return new Change.RowChange(Tables.RECEIPT, null, receipt);
  }

  private Change change(Database node, Tables.Key key) {
    if (features.contains(Feature.TRUNCATES) && random.nextInt(12) == 0 && node.mayTruncate) {
      List<Integer> tables = random.nextInt(3) == 0 ? Tables.KEYED : List.of(key.table());
      node.rows.keySet().removeIf(held -> tables.contains(held.table()));
      return new Change.Truncate(tables, false);
    }
    Row before = node.rows.get(key);
    if (before == null) {
      return node.write(
          key.table(), null, updated(key, Tables.with(firstRow(key.id()), 0, spelling(key))));
    }
    if (features.contains(Feature.DELETES) && random.nextInt(3) == 0) {
      Tables.Key next = new Tables.Key(key.table(), random.nextInt(ids));
      return node.write(
          key.table(),
          before,
          node.rows.containsKey(next) ? null : Tables.with(before, 0, spelling(next)));
    }
    return node.write(key.table(), before, updated(key, before));
  }

  private String spelling(Tables.Key key) {
    return key.id() + (key.table() == Tables.PRICE && random.nextBoolean() ? ".0" : "");
  }

  private Row updated(Tables.Key key, Row before) {
    int step = random.nextInt(3) - 1;
    sums.merge(key, step, Integer::sum);
    Row after = Tables.with(before, Tables.SUM, Tables.number(before, Tables.SUM) + step);
    after = random.nextBoolean() ? Tables.with(after, Tables.A, random.nextInt(2)) : after;
    return random.nextBoolean() ? Tables.with(after, Tables.B, random.nextInt(2)) : after;
  }
}
