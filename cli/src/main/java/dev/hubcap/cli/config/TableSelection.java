package dev.hubcap.cli.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Patterns of the form {@code schema.table}, split at the first dot. {@code *} matches any run of
 * characters; all else is literal and case-sensitive.
 *
 * @param ddlFrom the nodes that may issue DDL and truncations; null for all
 * @param recordUser the tables whose changes bear the name of their writer
 */
public record TableSelection(
    List<String> include,
    List<String> exclude,
    @Nullable List<String> ddlFrom,
    List<String> recordUser) {
  public TableSelection {
    include = List.copyOf(include);
    exclude = List.copyOf(exclude);
    recordUser = List.copyOf(recordUser);
  }

  public TableSelection(List<String> include, List<String> exclude) {
    this(include, exclude, null, List.of());
  }

  public boolean allowsDdlFrom(String node) {
    return ddlFrom == null || ddlFrom.contains(node);
  }
}
