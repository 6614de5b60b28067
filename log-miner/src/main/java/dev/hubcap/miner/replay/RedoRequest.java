package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.Alteration;
import dev.hubcap.databases.replay.ReplaySql;
import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.filter.Filter;
import dev.hubcap.miner.filter.Selector;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  Selector selector(Tables known) {
    return filter.withSpan(Span.ALL).selector(history, known.names());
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
    filter.requireStartIn(history); // A job would take a place beyond the end, and skip up to it.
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
  long read(long after, Selector selector, ReplaySql sql, Reader reader) {
    Span span = filter.span();
    if (after >= span.lastScn()
        || (after >= history.held().last() && span.lastScn() == Long.MAX_VALUE)) {
      return after;
    }
    long reached = Math.min(span.lastScn(), history.held().last());
    Map<String, Long> rewrites = new HashMap<>();
    Transaction open = null;
    try (ChangeStream changes = history.read(Span.of(after + 1, span.lastScn()))) {
      for (MinedChange change = changes.next(); change != null; change = changes.next()) {
        if (change.transaction().commit().timeMicros() > span.untilMicros()) {
          reached = change.scn() - 1;
          break;
        }
        if (!isRedone(change)) {
          continue;
        }
        Partitions.require(change, selector, sql);
        MinedChange chosen = selector.select(change);
        if (chosen == null) {
          noteRewrites(change, sql, rewrites);
          continue;
        }
        requireNoRewrite(chosen, rewrites);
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

  /** Keeps, by the table's id, the last SCN at which DDL that was left out emptied it. */
  private static void noteRewrites(MinedChange leftOut, ReplaySql sql, Map<String, Long> rewrites) {
    if (leftOut.change() instanceof Change.Ddl ddl) {
      for (int place = 0; place < ddl.steps().size(); place++) {
        TableVersion table = leftOut.tables().get(place);
        if (sql.alteration(ddl.steps().get(place), table) instanceof Alteration.OfTable altered
            && altered.stage() == Alteration.Stage.EMPTIES) {
          rewrites.put(table.id(), leftOut.scn());
        }
      }
    }
  }

  /** All of a converted table's rows follow as inserts, which without the DDL would double them. */
  private static void requireNoRewrite(MinedChange chosen, Map<String, Long> rewrites) {
    if (chosen.change() instanceof Change.RowChange
        && rewrites.getOrDefault(chosen.table().id(), -1L) == chosen.scn()) {
      throw new BadRequestException(
          ("SCN %d wrote the rows of %s anew, by DDL that the filter leaves out, so they would be there twice."
                  + " Add ddl to --operation. Or redo with --until %d, convert the table by hand, and go on with --skip %1$d.")
              .formatted(chosen.scn(), chosen.table().name(), chosen.scn() - 1));
    }
  }

  /** A conflict's outcome is among the changes already, and no table stores an event. */
  private boolean isRedone(MinedChange change) {
    return change.operation() != Operation.CONFLICT
        && change.operation() != Operation.EVENT
        && !skipped.contains(change.scn());
  }
}
