package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.TableDescription.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes a table with its columns and nothing else, under the origin's names. */
final class TableCreation {
  private final Session session;
  private final Catalog catalog;
  private final StepRunner runner;
  private final Requirements requirements;

  TableCreation(Session session) {
    this.session = session;
    this.catalog = new Catalog(session);
    this.runner = new StepRunner(session);
    this.requirements = new Requirements(session);
  }

  /** Whether this node has made the same table, as two that run one migration at once do. */
  boolean isMade(DefinitionStep step) {
    TableDescription table = step.table();
    Optional<TableDescription> here = catalog.find(table.id());
    if (here.isEmpty()) {
      return false;
    }
    // The origin, in turn, refuses this node's table if that began with more columns.
    List<Map<String, Object>> columns =
        table.columns().stream()
            .map(
                column ->
                    Map.<String, Object>of(
                        "id",
                        column.id(),
                        "type",
                        column.type(),
                        "generated",
                        column.generated() != null))
            .toList();
    if (here.get().holdsRows() != table.holdsRows()
        || !catalog.everHad(table.id(), Map.of("columns", columns))) {
      throw runner.clash(
          step,
          "exists already, as %s, with other columns".formatted(here.get().tableName()),
          "drop it");
    }
    return true;
  }

  void create(DefinitionStep step) {
    TableDescription table = step.table();
    if (catalog.exists(table.tableName())) {
      throw NodeException.refused(
          "Node %s already has something else named %s. Rename or drop it there under hubcap.tag_transaction."
              .formatted(session.node(), table.tableName()));
    }
    requirements.provide(step);
    Optional<TableDescription> parent = table.parents().stream().findFirst().map(catalog::describe);
    // Only its parent's owner can make a child.
    String role =
        parent
            .filter(unused -> step.isCopy())
            .map(TableDescription::owner)
            .orElse(runner.orSelf(step.role()));
    runner.runAs(
        role,
        step,
        table.partitionBound() != null && hasOwnOrder(table, parent.orElseThrow())
            ? DdlText.createAndAttach(table, catalog.namesNotNull())
            : List.of(DdlText.create(table)));
    String owner = runner.orSelf(table.ownedByHubcap() ? null : table.owner());
    if (!owner.equals(role)) {
      requirements.handOver("TABLE", table.sqlName(), owner);
    }
    // Now, since its sequences must follow a table that a rule moves to another schema.
    if (table.columns().stream()
        .anyMatch(column -> column.sequence() != null && column.identity() == null)) {
      requirements.alignSequenceOwners(table, runner.here(step));
      new ColumnProperties(runner, step).ownSequences();
    }
  }

  private static boolean hasOwnOrder(TableDescription partition, TableDescription parent) {
    List<String> ours = partition.columns().stream().map(Column::name).toList();
    List<String> theirs = parent.columns().stream().map(Column::name).toList();
    return !ours.equals(theirs) && Set.copyOf(ours).equals(Set.copyOf(theirs));
  }
}
