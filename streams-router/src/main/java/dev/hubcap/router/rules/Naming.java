package dev.hubcap.router.rules;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Translates between the hub's names and a spoke's. */
final class Naming {
  private final List<FlowRule> renaming;

  Naming(List<FlowRule> inbound) {
    this.renaming =
        inbound.stream().filter(rule -> !rule.renames().equals(FlowRule.Renames.NONE)).toList();
  }

  TableName atSpoke(Scope scope) {
    return renamed(scope.version().name(), scope.matching(renaming));
  }

  /** The spoke's name for each of the table's columns. */
  List<String> columnsAtSpoke(Scope scope) {
    List<String> names = new ArrayList<>(scope.version().columnNames());
    scope
        .matching(renaming)
        .forEach(
            rule ->
                rule.renames()
                    .columns()
                    .forEach(
                        (name, own) -> scope.places(name).forEach(place -> names.set(place, own))));
    return names;
  }

  /** A version that the spoke wrote, without the columns that only it has. */
  TableVersion atHub(TableVersion own) {
    TableName name = atHub(own.name());
    Map<String, String> hubNames = new HashMap<>();
    matching(name)
        .forEach(
            rule -> rule.renames().columns().forEach((theirs, ours) -> hubNames.put(ours, theirs)));
    return new TableVersion(
        own.id(),
        name,
        own.columns().stream()
            .filter(column -> !isAdded(column))
            .map(
                column ->
                    new TableVersion.Column(
                        column.id(),
                        hubNames.getOrDefault(column.name(), column.name()),
                        column.type(),
                        column.equality()))
            .toList(),
        own.key().stream().map(column -> hubNames.getOrDefault(column, column)).toList());
  }

  static boolean isAdded(TableVersion.Column column) {
    return column.id().equals(TableReshape.addedColumnId(column.name()));
  }

  /** A rule that renames a schema or a table names it without a star. */
  private TableName atHub(TableName own) {
    Set<String> schemas = new LinkedHashSet<>();
    Set<String> tables = new LinkedHashSet<>();
    for (FlowRule rule : renaming) {
      String[] parts = requireNonNull(rule.table()).split("\\.", 2);
      if (own.schema().equals(rule.renames().schema())) {
        schemas.add(parts[0]);
      }
      if (own.table().equals(rule.renames().table())) {
        tables.add(parts[1]);
      }
    }
    schemas.add(own.schema());
    tables.add(own.table());
    return schemas.stream()
        .flatMap(schema -> tables.stream().map(table -> new TableName(schema, table)))
        .filter(candidate -> renamed(candidate, matching(candidate)).equals(own))
        .findFirst()
        .orElse(own);
  }

  private List<FlowRule> matching(TableName name) {
    return renaming.stream().filter(rule -> rule.matches(name)).toList();
  }

  private static TableName renamed(TableName name, List<FlowRule> rules) {
    for (FlowRule rule : rules) {
      name =
          new TableName(
              Objects.requireNonNullElse(rule.renames().schema(), name.schema()),
              Objects.requireNonNullElse(rule.renames().table(), name.table()));
    }
    return name;
  }
}
