package dev.hubcap.miner.replay;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.filter.Filter;
import dev.hubcap.miner.filter.Selector;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What to redo. That is always an unbroken run of SCNs, also where times bound it: origins' clocks
 * differ, and a transaction left out of the middle would leave a state that never was.
 *
 * @param baselines the newest first
 * @param skipped the SCNs of transactions that the user has dealt with by hand
 */
public record RedoRequest(
    History history, Filter filter, List<BaselineFile> baselines, Set<Long> skipped) {
  /** Takes the chosen changes. */
  interface Reader {
    void begin(Transaction transaction);

    void add(MinedChange change);

    void end(Transaction transaction);
  }

  boolean hasStart() {
    return filter.span().firstScn() > 0 || filter.span().sinceMicros() != Long.MIN_VALUE;
  }

  Selector selector() {
    return filter.withSpan(Span.ALL).selector(history);
  }

  /** The newest that ends in time. Its rows count as inserts, and are of no origin or user. */
  Optional<BaselineFile> baseline() {
    if (hasStart()
        || !filter.origins().isEmpty()
        || !filter.users().isEmpty()
        || !filter.transactionIds().isEmpty()
        || !(filter.operations().isEmpty() || filter.operations().contains(Operation.INSERT))) {
      return Optional.empty();
    }
    Optional<BaselineFile> chosen =
        baselines.stream()
            .filter(file -> file.scn() <= filter.span().lastScn())
            .filter(file -> file.takenMicros() <= filter.span().untilMicros())
            .findFirst();
    chosen.ifPresent(file -> file.requireLeadsInto(history));
    if (chosen.isEmpty() && !baselines.isEmpty()) {
      throw new HistoryException(
          "The oldest baseline is of SCN %d, which is after --until. To redo the journal alone, give --since %d."
              .formatted(baselines.get(baselines.size() - 1).scn(), history.held().first()));
    }
    return chosen;
  }

  /** The SCN after which to begin, where there is no baseline and no place. */
  long start() {
    Span span = filter.span();
    try (ChangeStream changes =
        history.read(
            new Span(span.firstScn(), Long.MAX_VALUE, span.sinceMicros(), Long.MAX_VALUE))) {
      if (span.sinceMicros() == Long.MIN_VALUE) {
        return Math.max(span.firstScn(), history.held().first()) - 1;
      }
      MinedChange first = changes.next();
      return first == null ? history.held().last() : first.scn() - 1;
    }
  }

  /** Returns the SCN through which it has read. */
  long read(long after, Reader reader) {
    Span span = filter.span();
    if (after >= span.lastScn()
        || (after >= history.held().last() && span.lastScn() == Long.MAX_VALUE)) {
      return after;
    }
    long reached = Math.min(span.lastScn(), history.held().last());
    Selector selector = selector();
    Transaction open = null;
    try (ChangeStream changes = history.read(Span.of(after + 1, span.lastScn()))) {
      for (MinedChange change = changes.next(); change != null; change = changes.next()) {
        if (change.transaction().commit().timeMicros() > span.untilMicros()) {
          reached = change.scn() - 1;
          break;
        }
        MinedChange chosen = isRedone(change) ? selector.select(change) : null;
        if (chosen == null) {
          continue;
        }
        if (open == null || open.scn() != chosen.scn()) {
          if (open != null) {
            reader.end(open);
          }
          open = chosen.transaction();
          reader.begin(open);
        }
        reader.add(chosen);
      }
    }
    selector.requireFit();
    if (open != null) {
      reader.end(open);
    }
    return reached;
  }

  /** A conflict's outcome is among the changes already, and no table stores an event. */
  private boolean isRedone(MinedChange change) {
    return change.operation() != Operation.CONFLICT
        && change.operation() != Operation.EVENT
        && !skipped.contains(change.scn());
  }
}
