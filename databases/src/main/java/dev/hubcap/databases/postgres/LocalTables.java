package dev.hubcap.databases.postgres;

import dev.hubcap.databases.postgres.ObjectStep.Need;
import dev.hubcap.schemas.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds this node's tables and columns for those that another node's objects name. */
final class LocalTables {
  private final Catalog catalog;
  private final boolean mayDiffer;
  private final Map<String, Optional<TableDescription>> tables = new HashMap<>();

  /** Unless the node's tables may differ from the origin's, one that it never had is an error. */
  LocalTables(Session session, boolean mayDiffer) {
    this.catalog = new Catalog(session);
    this.mayDiffer = mayDiffer;
  }

  Optional<TableDescription> find(String id) {
    return tables.computeIfAbsent(id, mayDiffer ? catalog::find : catalog::replicated);
  }

  /** Whether a definition that needs these can be run here as the origin spelt it. */
  boolean meet(List<Need> needs) {
    return needs.stream()
        .allMatch(
            need ->
                find(need.tableId()).filter(table -> !mayDiffer || fits(table, need)).isPresent());
  }

  private static boolean fits(TableDescription table, Need need) {
    return table.tableName().equals(new TableName(need.schema(), need.table()))
        && (need.column() == null
            || column(table, need.columnId()).equals(Optional.of(need.column())));
  }

  ObjectAddress here(ObjectAddress address) {
    return Optional.ofNullable(address.tableId())
        .flatMap(this::find)
        .map(table -> address.at(table.tableName()))
        .orElse(address);
  }

  /** This node's name for a column of the object. Only a table's columns have ids. */
  Optional<String> column(ObjectAddress address, @Nullable String id, String name) {
    return id == null || address.tableId() == null
        ? Optional.of(name)
        : find(address.tableId()).flatMap(table -> column(table, id));
  }

  private static Optional<String> column(TableDescription table, @Nullable String id) {
    return table.columns().stream()
        .filter(column -> column.id().equals(id))
        .map(TableDescription.Column::name)
        .findFirst();
  }
}
