package dev.hubcap.cli.commands;

import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.filter.Bounds;
import dev.hubcap.miner.filter.Condition;
import dev.hubcap.miner.filter.Filter;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose changes from history. Each may be repeated. */
final class FilterOptions {
  @Option(
      names = "--since",
      paramLabel = "SCN|TIME",
      description =
          "From this on: an SCN, '2026-03-01 14:00', an ISO time with a zone, or '10m ago'.")
  private List<String> since = new ArrayList<>();

  @Option(names = "--until", paramLabel = "SCN|TIME", description = "Up to and including this.")
  private List<String> until = new ArrayList<>();

  @Option(names = "--scn", paramLabel = "SCN", description = "Only this transaction.")
  private @Nullable Long scn;

  @Option(names = "--schema", paramLabel = "SCHEMA", description = "Only this schema.")
  private List<String> schemas = new ArrayList<>();

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description =
          "Only this table, under any name that it has had: orders, public.orders, or a pattern with *.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--operation",
      paramLabel = "OP",
      split = ",",
      description = "Only these: insert, update, delete, truncate, ddl, repair, conflict, event.")
  private List<Operation> operations = new ArrayList<>();

  @Option(
      names = "--origin",
      paramLabel = "NODE",
      split = ",",
      description = "Only what was committed on these nodes.")
  private List<String> origins = new ArrayList<>();

  @Option(names = "--user", paramLabel = "USER", description = "Only this database user's changes.")
  private List<String> users = new ArrayList<>();

  @Option(
      names = "--transaction",
      paramLabel = "XID",
      split = ",",
      description = "Only the transactions with these ids at their origin.")
  private List<Long> transactions = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Only this row: 7, id=7, or store=1,id=7.")
  private List<String> keys = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description =
          "Only rows that meet this SQL condition before or after the change; old.c and new.c say which.")
  private @Nullable String where;

  Filter filter(Clock clock) {
    Bounds bounds = new Bounds(clock);
    Span span =
        Stream.of(
                since.stream().map(bounds::since),
                until.stream().map(bounds::until),
                Stream.ofNullable(scn).map(only -> Span.of(only, only)))
            .flatMap(Function.identity())
            .reduce(Span.ALL, Span::and);
    if (scn != null && scn < 1) {
      throw CommandException.wrongUsage("--scn: expected a number from 1 up");
    }
    if (span.firstScn() > span.lastScn() || span.sinceMicros() > span.untilMicros()) {
      throw CommandException.wrongUsage("--since lies after --until, so the range is empty.");
    }
    return new Filter(
        span,
        schemas,
        tables,
        Set.copyOf(operations),
        Set.copyOf(origins),
        Set.copyOf(users),
        // The log has 32 bits of an id, and pg_current_xact_id() gives 64.
        transactions.stream().map(id -> id & 0xFFFF_FFFFL).collect(Collectors.toSet()),
        keys,
        where == null ? null : new Condition(where));
  }
}
