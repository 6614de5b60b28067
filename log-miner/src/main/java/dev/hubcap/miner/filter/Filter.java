package dev.hubcap.miner.filter;

import static java.util.stream.Collectors.joining;

import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.Span;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change must meet every criterion, by any one of its values. One without values lets all pass.
 *
 * @param schemas exact names, in which a star is any run of characters
 * @param tables the same, with or without the schema
 * @param keys a key's values in order, or each as {@code column=value}, with commas between
 * @param where an SQL condition that the row must meet, before the change or after it
 */
public record Filter(
    Span span,
    List<String> schemas,
    List<String> tables,
    Set<Operation> operations,
    Set<String> origins,
    Set<String> users,
    Set<Long> transactionIds,
    List<String> keys,
    @Nullable Condition where) {

  public static final Filter ALL =
      new Filter(
          Span.ALL, List.of(), List.of(), Set.of(), Set.of(), Set.of(), Set.of(), List.of(), null);

  public Filter withSpan(Span other) {
    return new Filter(
        other, schemas, tables, operations, origins, users, transactionIds, keys, where);
  }

  public Selector selector(History history) {
    return selector(history, List.of());
  }

  /** Takes further names, from DDL that the history no longer holds. */
  public Selector selector(History history, List<Renames.Name> more) {
    boolean byName = !schemas.isEmpty() || !tables.isEmpty() || !keys.isEmpty() || where != null;
    return new Selector(
        this,
        new Renames(
            byName
                ? Stream.concat(history.renames().all().stream(), more.stream()).toList()
                : List.of()));
  }

  public Search search(History history) {
    requireStartIn(history);
    Selector selector = selector(history);
    return new Search(history.read(span), selector);
  }

  public void requireStartIn(History history) {
    // One past the end is how a script asks for what is new. Further on is a slip, such as
    // 20260301.
    if (span.firstScn() > history.held().last() + 1 && span.lastScn() == Long.MAX_VALUE) {
      throw new HistoryException(
          "The history ends at SCN %d, before SCN %d. A number is an SCN; a day reads 2026-03-01."
              .formatted(history.held().last(), span.firstScn()));
    }
  }

  /** All but the span, as options: the same text for the same criteria in any order. */
  public String criteria() {
    return Stream.of(
            options("schema", schemas),
            options("table", tables),
            options("operation", operations),
            options("origin", origins),
            options("user", users),
            options("transaction", transactionIds),
            options("key", keys),
            options("where", Stream.ofNullable(where).map(Condition::text).toList()))
        .flatMap(Function.identity())
        .collect(joining(" "));
  }

  private static Stream<String> options(String name, Collection<?> values) {
    return values.stream()
        .map(value -> "--%s '%s'".formatted(name, value.toString().replace("'", "'\\''")))
        .distinct()
        .sorted();
  }
}
