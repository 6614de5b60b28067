package dev.hubcap.cli.verify;

import static java.util.stream.Collectors.toMap;

import dev.hubcap.cli.connect.ConnectUnavailableException;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.NodeInspector;
import dev.hubcap.databases.postgres.TableOutline;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of the nodes with the source. Whatever the first look finds is only a suspicion,
 * and is looked at again after barriers, which all tables share.
 */
public final class Comparison {
  private static final int ROUNDS = 3;

  private final Nodes nodes;
  private final Replication replication;
  private final Spools spools;
  private final List<TableName> tables;
  private final Map<TableName, Map<NodeInspector, Optional<TableOutline>>> outlines =
      new HashMap<>();
  private final List<Report.Definition> definitions = new ArrayList<>();
  private final Map<TableName, TableCheck> checks = new LinkedHashMap<>();
  private final List<OrphanCheck> orphans = new ArrayList<>();
  private final List<TableName> altered = new ArrayList<>();
  private @Nullable String unconfirmed;

  private Comparison(Nodes nodes, Replication replication, Spools spools, List<TableName> tables) {
    this.nodes = nodes;
    this.replication = replication;
    this.spools = spools;
    this.tables = tables;
  }

  public static Comparison run(
      Nodes nodes, Replication replication, Spools spools, List<TableName> tables) {
    Comparison comparison = new Comparison(nodes, replication, spools, tables);
    comparison.look();
    try {
      comparison.review();
    } catch (CommandException
        | KafkaException
        | ConnectUnavailableException
        | RegistryUnavailableException e) {
      comparison.unconfirmed = String.valueOf(e.getMessage());
    }
    return comparison;
  }

  Collection<TableCheck> checks() {
    return checks.values();
  }

  /** Without barriers nothing can be seen to hold still, so every suspect counts. */
  boolean differs(Suspect suspect) {
    return suspect.still() || unconfirmed != null;
  }

  private void look() {
    tables.forEach(this::lookAt);
    nodes
        .ask(nodes.all(), node -> OrphanCheck.find(node, tables, spools))
        .values()
        .forEach(orphans::addAll);
  }

  private void lookAt(TableName table) {
    Map<NodeInspector, Optional<TableOutline>> found = outlinesOf(table);
    outlines.put(table, found);
    TableOutline source = found.getOrDefault(nodes.source(), Optional.empty()).orElse(null);
    List<NodeInspector> comparable = new ArrayList<>();
    found.forEach(
        (node, outline) -> {
          if (!node.equals(nodes.source())) {
            definitions.addAll(
                Definitions.compare(table, node.node(), source, outline.orElse(null)));
            if (source != null && outline.filter(source::linesUpWith).isPresent()) {
              comparable.add(node);
            }
          }
        });
    if (source != null && source.holdsRows()) {
      TableCheck check = new TableCheck(source.version(), nodes, spools);
      checks.put(table, check);
      unlessAltered(table, () -> check.start(comparable));
    }
  }

  private void review() {
    if (!definitions.isEmpty() || !orphans.isEmpty()) {
      replication.settle();
      reviewDefinitions();
      orphans.replaceAll(check -> check.review(spools));
      orphans.removeIf(check -> check.rows().size() == 0);
    }
    for (int round = 0; round < ROUNDS; round++) {
      List<TableCheck> open = checks.values().stream().filter(TableCheck::isOpen).toList();
      if (open.isEmpty()) {
        return;
      }
      reviewRows(open, round);
    }
  }

  /** Where DDL was in flight, the table gets a fresh look, its rows included. */
  private void reviewDefinitions() {
    Set<Report.Definition> before = new HashSet<>(definitions);
    for (TableName table : before.stream().map(Report.Definition::table).distinct().toList()) {
      if (isAltered(table)) {
        definitions.removeIf(difference -> difference.table().equals(table));
        checks.remove(table);
        altered.remove(table);
        lookAt(table);
        if (definitions.removeIf(
                difference -> difference.table().equals(table) && !before.contains(difference))
            && !altered.contains(table)) {
          altered.add(table);
        }
      }
    }
  }

  /**
   * What was routed before the offset is applied before the look. What was committed before the
   * look is routed before the journal is read. So a row that is not in that stretch of the journal
   * had no change in flight at the look.
   */
  private void reviewRows(List<TableCheck> open, int round) {
    long offset = replication.journalEnd();
    replication.settle();
    open.forEach(check -> unlessAltered(check.table().name(), check::review));
    Map<TableName, TableVersion> versions =
        open.stream().map(TableCheck::table).collect(toMap(TableVersion::name, table -> table));
    Writes writes = new Writes(versions, round);
    replication.awaitRouted();
    replication.readJournal(offset, writes);
    open.stream().filter(checks::containsValue).forEach(check -> check.confirm(writes));
  }

  /** DDL can pull a table from under a query. That spoils this table's result and no other's. */
  private void unlessAltered(TableName table, Runnable work) {
    try {
      work.run();
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.REFUSED || !isAltered(table)) {
        throw e;
      }
      checks.remove(table);
      altered.add(table);
    }
  }

  private boolean isAltered(TableName table) {
    return !outlinesOf(table).equals(outlines.get(table));
  }

  private Map<NodeInspector, Optional<TableOutline>> outlinesOf(TableName table) {
    return nodes.ask(nodes.all(), node -> node.outline(table));
  }

  /** Lists at most so many rows for each table and node. */
  public Report report(int limit) {
    List<Report.Rows> differences = new ArrayList<>();
    List<Report.Moving> moving = new ArrayList<>();
    for (TableCheck check : checks.values()) {
      check.suspects().keySet().forEach(node -> list(check, node, limit, differences, moving));
    }
    differences.removeIf(rows -> rows.count() == 0);
    moving.removeIf(rows -> rows.count() == 0);
    Map<String, Long> parked = new LinkedHashMap<>();
    nodes
        .ask(nodes.all(), NodeInspector::parkedTransactions)
        .forEach((node, count) -> parked.put(node.node(), count));
    parked.values().removeIf(count -> count == 0);
    return new Report(
        nodes.source().node(),
        nodes.all().stream().skip(1).map(NodeInspector::node).toList(),
        tables.size(),
        checks.values().stream().mapToLong(TableCheck::rows).sum(),
        definitions,
        differences,
        moving,
        orphans.stream().map(check -> check.report(limit)).toList(),
        altered,
        parked,
        unconfirmed);
  }

  private void list(
      TableCheck check,
      NodeInspector node,
      int limit,
      List<Report.Rows> differences,
      List<Report.Moving> moving) {
    TableVersion table = check.table();
    Listing listing =
        new Listing(
            table, keys -> nodes.source().rows(table, keys), keys -> node.rows(table, keys), limit);
    List<Map<String, @Nullable String>> listed = new ArrayList<>();
    long count = 0;
    for (Suspect suspect : check.suspectsAt(node)) {
      if (differs(suspect)) {
        listing.add(suspect);
      } else if (count++ < limit) {
        listed.add(Listing.shown(TableOutline.identifying(table), suspect.key()));
      }
    }
    differences.add(listing.finish(node.node()));
    moving.add(new Report.Moving(table.name(), node.node(), count, listed));
  }
}
