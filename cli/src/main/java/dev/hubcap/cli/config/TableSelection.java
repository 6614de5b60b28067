package dev.hubcap.cli.config;

import java.util.List;

/**
 * Patterns of the form {@code schema.table}, split at the first dot. {@code *} matches any run of
 * characters; all else is literal and case-sensitive.
 */
public record TableSelection(List<String> include, List<String> exclude) {
  public TableSelection {
    include = List.copyOf(include);
    exclude = List.copyOf(exclude);
  }
}
