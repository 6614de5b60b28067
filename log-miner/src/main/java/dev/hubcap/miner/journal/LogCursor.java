package dev.hubcap.miner.journal;

import static java.util.Objects.requireNonNull;

import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Steps through one log's chunks, and proves by their links that none is missing. */
final class LogCursor {
  private final RoutedLog log;
  private final long firstScn;
  private final IntFunction<TableVersion> dictionary;
  private final ChangeReader reader = new ChangeReader();
  private @Nullable RoutedRecord record;
  private int place;

  /** The last transaction that was passed whole; -1 before the first record. */
  private long passed = -1;

  private long openScn;
  private int nextIndex;

  LogCursor(RoutedLog log, long firstScn, IntFunction<TableVersion> dictionary) {
    this.log = log;
    this.firstScn = firstScn;
    this.dictionary = dictionary;
    if (log.lastScn() < firstScn) {
      passed = log.lastScn();
    } else if (!log.seek(firstScn)) {
      throw gone(new ScnRange(firstScn, log.lastScn()));
    }
  }

  /** The last SCN that the log no longer holds whole. */
  static long lastGone(RoutedLog log) {
    if (log.lastScn() == 0 || !log.seek(0)) {
      return log.lastScn();
    }
    RoutedRecord oldest = log.next();
    RoutedChunk first = oldest.chunks().get(0);
    return first.chunk().index() == 0 ? oldest.previous() : first.scn();
  }

  /** The next chunk's SCN, or the largest number at the end. */
  long scn() {
    if (record == null || place == record.chunks().size()) {
      if (passed >= log.lastScn()) {
        return Long.MAX_VALUE;
      }
      record = log.next();
      place = 0;
      if (passed < 0 ? record.previous() >= firstScn : record.previous() != passed) {
        throw gone(new ScnRange(Math.max(firstScn, passed + 1), record.previous()));
      }
      passed = record.previous();
    }
    return record.chunks().get(place).scn();
  }

  /** Passes the chunk that {@link #scn} has found, and returns its changes if the span has it. */
  List<MinedChange> take(Span span) {
    RoutedRecord from = requireNonNull(record);
    RoutedChunk routed = from.chunks().get(place++);
    Chunk chunk = routed.chunk();
    if (chunk.index() != nextIndex || (nextIndex > 0 && routed.scn() != openScn)) {
      throw gone(new ScnRange(nextIndex > 0 ? openScn : routed.scn(), routed.scn()));
    }
    openScn = routed.scn();
    nextIndex = chunk.last() ? 0 : nextIndex + 1;
    passed = chunk.last() ? openScn : passed;
    if (!span.contains(openScn, chunk.commit().timeMicros())) {
      return List.of();
    }
    // The user goes with each change, since a transaction's first chunks may not know it yet.
    Commit logged = chunk.commit();
    Commit commit = new Commit(logged.position(), logged.transactionId(), logged.timeMicros());
    Transaction transaction =
        new Transaction(openScn, from.origin(), from.tag(), chunk.userTag(), commit);
    try {
      List<MinedChange> changes = new ArrayList<>();
      for (Change change : reader.read(chunk)) {
        changes.add(MinedChange.of(transaction, logged.user(), change, dictionary));
      }
      return changes;
    } catch (UnreadableRecordException e) {
      throw new HistoryException(
          "Cannot read SCN %d in %s: %s.".formatted(openScn, log.name(), e.getMessage()), e);
    }
  }

  private HistoryException gone(ScnRange range) {
    return new HistoryException(
        "%s lacks changes of %s. If retention has just removed them, search from a later SCN, or in an archive."
            .formatted(log.name(), range));
  }
}
