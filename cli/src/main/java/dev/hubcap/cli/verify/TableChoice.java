package dev.hubcap.cli.verify;

import dev.hubcap.cli.config.Suggestions;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.schemas.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Which tables are compared. */
public final class TableChoice {
  private static final Comparator<TableName> BY_NAME =
      Comparator.comparing(TableName::schema).thenComparing(TableName::table);

  private TableChoice() {}

  /** The named tables with their partitions, or else all that any node replicates. */
  public static List<TableName> of(List<String> names, Nodes nodes, Views views) {
    Set<TableName> known = new TreeSet<>(BY_NAME);
    nodes.ask(nodes.all(), views::tablesOf).values().forEach(known::addAll);
    if (names.isEmpty()) {
      return List.copyOf(known);
    }
    Set<TableName> chosen = new TreeSet<>(BY_NAME);
    for (String name : names) {
      TableName table = named(name, known);
      chosen.add(table);
      nodes.ask(nodes.all(), node -> node.partitionsOf(table)).values().forEach(chosen::addAll);
    }
    chosen.retainAll(known);
    return List.copyOf(chosen);
  }

  /** Never guesses between two tables, since a repair may follow. */
  public static TableName named(String name, Collection<TableName> known) {
    List<TableName> matches =
        known.stream().filter(table -> table.toString().equals(name)).toList();
    if (matches.isEmpty()) {
      matches = known.stream().filter(table -> table.table().equals(name)).toList();
    }
    if (matches.size() > 1) {
      throw CommandException.wrongUsage(
          "--table %s could be any of %s. Give its schema.".formatted(name, matches));
    }
    if (matches.isEmpty()) {
      List<String> names =
          known.stream().map(name.contains(".") ? TableName::toString : TableName::table).toList();
      throw CommandException.wrongUsage(
          "No node replicates a table %s.%s"
              .formatted(
                  name,
                  Suggestions.closest(name, names)
                      .map(close -> " Did you mean " + close + "?")
                      .orElse("")));
    }
    return matches.get(0);
  }
}
