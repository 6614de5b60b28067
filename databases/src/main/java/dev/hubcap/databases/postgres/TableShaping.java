package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a table that a spoke replicates the name and columns that it should have, after its rules
 * have changed or it has missed DDL. Both are found by their ids.
 */
final class TableShaping {
  private final Session spoke;

  TableShaping(Session spoke) {
    this.spoke = spoke;
  }

  /** Returns the columns that it added, which are empty. */
  List<String> shape(TableDescription here, TableDescription atHub, TableVersion wanted) {
    move(here, wanted.name());
    List<String> alterations = new ArrayList<>();
    for (TableDescription.Column column : here.columns()) {
      boolean isHubcaps =
          atHub.columnById(column.id()).isPresent()
              || atHub.droppedColumns().contains(column.id())
              || isAdded(column.id());
      if (isHubcaps && column.generated() == null && !wanted.columnIds().contains(column.id())) {
        alterations.add("DROP IF EXISTS " + Sql.name(column.name()));
      }
    }
    List<String> added = new ArrayList<>();
    List<String> additions = new ArrayList<>();
    for (TableVersion.Column column : wanted.columns()) {
      String name = Sql.name(column.name());
      TableDescription.Column present = here.columnById(column.id()).orElse(null);
      if (present == null) {
        added.add(column.name());
        additions.add(
            "ADD IF NOT EXISTS %s %s%s"
                .formatted(
                    name,
                    column.type(),
                    atHub
                        .columnById(column.id())
                        .map(TableDescription.Column::collate)
                        .orElse("")));
        continue;
      }
      if (!present.name().equals(column.name())) {
        alterations.add("RENAME %s TO %s".formatted(Sql.name(present.name()), name));
      }
      if (!present.type().equals(column.type()) && !isAdded(column.id())) {
        alterations.add(
            "ALTER %1$s TYPE %2$s USING %1$s::text::%2$s".formatted(name, column.type()));
      }
    }
    alterations.addAll(additions);
    alterations.forEach(alteration -> alter(wanted.name(), alteration));
    return added;
  }

  private static boolean isAdded(String columnId) {
    return columnId.startsWith(TableReshape.addedColumnId(""));
  }

  private void move(TableDescription here, TableName wanted) {
    TableName now = here.tableName();
    if (!now.schema().equals(wanted.schema())) {
      spoke.execute("CREATE SCHEMA IF NOT EXISTS " + Sql.name(wanted.schema()));
      spoke.execute(
          "ALTER TABLE %s SET SCHEMA %s".formatted(Sql.name(now), Sql.name(wanted.schema())));
      now = new TableName(wanted.schema(), now.table());
    }
    if (!now.equals(wanted)) {
      spoke.execute(
          "ALTER TABLE %s RENAME TO %s".formatted(Sql.name(now), Sql.name(wanted.table())));
    }
  }

  private void alter(TableName table, String alteration) {
    OwnersWrites.run(spoke, table, "ALTER TABLE " + Sql.name(table) + " " + alteration);
  }
}
