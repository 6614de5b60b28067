package dev.hubcap.cli.verify;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.postgres.NodeInspector;
import dev.hubcap.databases.postgres.RangeDigest;
import dev.hubcap.databases.postgres.RowPrint;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** One table's rows under comparison: the suspects of each node, from look to look. */
final class TableCheck {
  // Up to here a look goes by the index, which is quicker than another scan.
  private static final int MOST_KEYS = 20_000;

  private final TableVersion table;
  private final Nodes nodes;
  private final Spools spools;
  private Map<NodeInspector, Spool<Suspect>> suspects = Map.of();
  private Map<NodeInspector, Spool<Suspect>> reviewed = Map.of();
  private long rows;

  TableCheck(TableVersion table, Nodes nodes, Spools spools) {
    this.table = table;
    this.nodes = nodes;
    this.spools = spools;
  }

  TableVersion table() {
    return table;
  }

  long rows() {
    return rows;
  }

  /** Only for nodes that have any. */
  Map<NodeInspector, Spool<Suspect>> suspects() {
    return suspects;
  }

  Spool<Suspect> suspectsAt(NodeInspector node) {
    return of(suspects, node);
  }

  /** Hashes every range on every node, and looks at the rows of those that differ. */
  void start(Collection<NodeInspector> others) {
    Map<NodeInspector, RangeDigest> digests =
        nodes.ask(nodes.sourceAnd(others), node -> node.digest(table));
    RangeDigest source = requireNonNull(digests.get(nodes.source()));
    rows = source.rows();
    List<NodeInspector> unlike =
        others.stream()
            .filter(node -> !source.rangesUnlike(requireNonNull(digests.get(node))).isEmpty())
            .toList();
    if (unlike.isEmpty()) {
      return;
    }
    BitSet ranges = new BitSet();
    digests.values().forEach(digest -> ranges.or(source.rangesUnlike(digest)));
    Map<NodeInspector, Spool<RowPrint>> look =
        look(unlike, (node, sink) -> node.printRanges(table, ranges, sink));
    suspects =
        judge(
            unlike, node -> sink -> Judge.suspect(of(look, nodes.source()), of(look, node), sink));
    look.values().forEach(Spool::discard);
  }

  /** Looks at the suspects again. {@link #confirm} must follow. */
  void review() {
    BitSet ranges = new BitSet();
    Set<Row> keys = new HashSet<>();
    for (Spool<Suspect> spool : suspects.values()) {
      for (Suspect suspect : spool) {
        if (!suspect.still()) {
          ranges.set(RowPrint.rangeOf(suspect.id()));
          if (!table.isBag() && keys.size() <= MOST_KEYS) {
            keys.add(suspect.key());
          }
        }
      }
    }
    Map<NodeInspector, Spool<RowPrint>> look =
        look(
            suspects.keySet(),
            table.isBag() || keys.size() > MOST_KEYS
                ? (node, sink) -> node.printRanges(table, ranges, sink)
                : (node, sink) -> node.printKeys(table, keys, sink));
    reviewed =
        judge(
            suspects.keySet(),
            node ->
                sink ->
                    Judge.review(
                        of(suspects, node), of(look, nodes.source()), of(look, node), sink));
    look.values().forEach(Spool::discard);
  }

  void confirm(Writes writes) {
    Map<NodeInspector, Spool<Suspect>> confirmed =
        judge(
            reviewed.keySet(),
            node ->
                sink ->
                    Judge.confirm(
                        of(suspects, node),
                        of(reviewed, node),
                        id -> writes.include(table.name(), id),
                        sink));
    suspects.values().forEach(Spool::discard);
    reviewed.values().forEach(Spool::discard);
    suspects = confirmed;
  }

  /** Whether any suspect has been neither cleared nor seen to hold still. */
  boolean isOpen() {
    for (Spool<Suspect> spool : suspects.values()) {
      for (Suspect suspect : spool) {
        if (!suspect.still()) {
          return true;
        }
      }
    }
    return false;
  }

  private Map<NodeInspector, Spool<RowPrint>> look(
      Collection<NodeInspector> others, BiConsumer<NodeInspector, Consumer<RowPrint>> printer) {
    return nodes.ask(
        nodes.sourceAnd(others),
        node -> spools.create(SpoolFormat.PRINTS).fill(sink -> printer.accept(node, sink)));
  }

  private Map<NodeInspector, Spool<Suspect>> judge(
      Collection<NodeInspector> others,
      Function<NodeInspector, Consumer<Consumer<Suspect>>> producer) {
    Map<NodeInspector, Spool<Suspect>> judged =
        new LinkedHashMap<>(
            nodes.ask(
                others, node -> spools.create(SpoolFormat.SUSPECTS).fill(producer.apply(node))));
    judged.values().removeIf(spool -> spool.size() == 0);
    return judged;
  }

  private static <T> Spool<T> of(Map<NodeInspector, Spool<T>> byNode, NodeInspector node) {
    return requireNonNull(byNode.get(node));
  }
}
