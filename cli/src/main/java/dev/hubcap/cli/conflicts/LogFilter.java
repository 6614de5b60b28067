package dev.hubcap.cli.conflicts;

import dev.hubcap.cli.config.Durations;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.router.conflict.TableGlob;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which entries of the conflict log to show. Both lower bounds are inclusive. */
public record LogFilter(
    TableGlob tables, @Nullable String origin, long firstScn, Instant firstTime, long limit) {

  /** Takes the command's options. A table without a schema is that table in any schema. */
  public static LogFilter of(
      String table, @Nullable String origin, String since, long limit, Instant now) {
    if (limit < 1) {
      throw CommandException.wrongUsage("--limit: expected a number from 1 up");
    }
    TableGlob tables = new TableGlob(table.contains(".") ? table : "*." + table);
    try {
      return since.matches("[0-9]+")
          ? new LogFilter(tables, origin, Long.parseLong(since), Instant.MIN, limit)
          : new LogFilter(tables, origin, 0, now.minus(Durations.parse(since)), limit);
    } catch (IllegalArgumentException e) {
      throw CommandException.wrongUsage(
          "--since: expected an SCN, or a whole number and a unit (ms, s, m, h or d), as in 10m");
    }
  }
}
