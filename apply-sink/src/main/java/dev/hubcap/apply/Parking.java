package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RoutedChunk;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts transactions into the error queue. The router keeps their rows in its window meanwhile. DDL,
 * truncations and asks cannot wait their turn: such a transaction is listed there, and halts apply.
 */
final class Parking {
  private static final Logger LOG = LoggerFactory.getLogger(Parking.class);

  private final ApplyTarget target;
  private final ErrorQueue queue;
  private final Dictionary dictionary;
  private boolean halting;

  Parking(ApplyTarget target, Dictionary dictionary) {
    this.target = target;
    this.queue = target.errorQueue();
    this.dictionary = dictionary;
  }

  /**
   * Parks the changes that end in one chunk. Only the last chunk tells whether apply halts.
   *
   * @param parksRows false if a transaction of rows alone halts apply too, without being listed
   */
  void park(
      String origin,
      RoutedChunk routed,
      List<Change> changes,
      NodeException refusal,
      boolean parksRows) {
    long scn = routed.scn();
    if (routed.chunk().index() == 0) {
      halting = false;
      queue.park(scn, origin, routed.chunk().commit(), refusal);
    }
    List<Change> rows =
        changes.stream().filter(change -> Message.tableOf(change).isPresent()).toList();
    halting |= rows.size() < changes.size();
    queue.append(
        scn,
        changes,
        changes.stream()
            .flatMap(Parking::tablesOf)
            .distinct()
            .map(dictionary::version)
            .collect(Collectors.toSet()));
    for (Run run : Run.of(scn, rows, dictionary)) {
      queue.explain(
          scn,
          refusal,
          run.version(),
          run.messages().stream().map(Message::next).filter(Objects::nonNull).toList());
    }
    if (!routed.chunk().last()) {
      return;
    }
    if (halting) {
      queue.haltAt(scn);
      target.commit(target.progress());
    }
    if (halting || !parksRows) {
      throw new Refusals.Halt(scn, refusal, halting);
    }
    queue.read(scn, part -> reportParked(scn, part));
    LOG.warn(
        "SCN {} from {} is being parked; see hubcap errors list. {}",
        scn,
        origin,
        refusal.getMessage());
  }

  private void reportParked(long scn, List<Change> rows) {
    for (Run run : Run.of(scn, rows, dictionary)) {
      if (!run.version().isBag()) {
        target.report(run.keysOnly(Change.Reason.PARKED, scn));
      }
    }
  }

  private static Stream<Integer> tablesOf(Change change) {
    if (change instanceof Change.Truncate truncate) {
      return truncate.tables().stream();
    }
    if (change instanceof Change.Ddl ddl) {
      return ddl.steps().stream().map(Change.DdlStep::table);
    }
    return change instanceof Change.Ask ask
        ? Stream.of(ask.table())
        : Message.tableOf(change).stream().boxed();
  }
}
