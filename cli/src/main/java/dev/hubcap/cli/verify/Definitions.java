package dev.hubcap.cli.verify;

import dev.hubcap.databases.postgres.TableOutline;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares one table's definition on two nodes. */
final class Definitions {
  static final String WHOLE_TABLE = "table";
  static final String ROWS = "rows";

  private Definitions() {}

  /** An outline is null where the node has no such replicated table. */
  static List<Report.Definition> compare(
      TableName table,
      String node,
      @Nullable TableOutline atSource,
      @Nullable TableOutline atNode) {
    if (atSource == null && atNode == null) {
      return List.of();
    }
    if (atSource == null || atNode == null) {
      return List.of(
          new Report.Definition(
              table,
              node,
              WHOLE_TABLE,
              atSource == null ? null : "replicated",
              atNode == null ? null : "replicated"));
    }
    Set<String> parts = new TreeSet<>(atSource.parts().keySet());
    parts.addAll(atNode.parts().keySet());
    List<Report.Definition> differences = new ArrayList<>();
    for (String part : parts) {
      if (!atSource.agreesOn(part, atNode)) {
        differences.add(
            new Report.Definition(
                table, node, part, atSource.parts().get(part), atNode.parts().get(part)));
      }
    }
    if (!atSource.linesUpWith(atNode)) {
      differences.add(new Report.Definition(table, node, ROWS, null, null));
    }
    return differences;
  }
}
