package dev.hubcap.cli.config;

import dev.hubcap.router.conflict.TableGlob;
import dev.hubcap.schemas.TableName;
import java.time.Duration;
import java.util.List;

/**
 * Which tables are published for other consumers, and how.
 *
 * @param skipThrough the SCN up to which changes that are gone or too large are given up
 */
public record FeedSettings(
    List<String> include,
    List<String> exclude,
    Duration retention,
    int maxRecordBytes,
    long skipThrough) {
  public static final FeedSettings NONE =
      new FeedSettings(List.of(), List.of(), Duration.ofDays(30), 8_000_000, 0);

  public FeedSettings {
    include = List.copyOf(include);
    exclude = List.copyOf(exclude);
  }

  public boolean isSet() {
    return !include.isEmpty();
  }

  public boolean selects(TableName table) {
    return matches(include, table) && !matches(exclude, table);
  }

  private static boolean matches(List<String> patterns, TableName table) {
    return patterns.stream().anyMatch(pattern -> new TableGlob(pattern).matches(table));
  }
}
