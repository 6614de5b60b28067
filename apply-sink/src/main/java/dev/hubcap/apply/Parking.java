package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RoutedChunk;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts transactions into the error queue, and takes them out. The router keeps their rows in its
 * window meanwhile. A retry never replays a keyed row, which may have changed since: it reports
 * what the row holds, and the router corrects it. Only a bag's rows are replayed.
 */
final class Parking {
  private static final Logger LOG = LoggerFactory.getLogger(Parking.class);

  private final ApplyTarget target;
  private final ErrorQueue queue;
  private final Dictionary dictionary;

  Parking(ApplyTarget target, Dictionary dictionary) {
    this.target = target;
    this.queue = target.errorQueue();
    this.dictionary = dictionary;
  }

  /** Parks the changes that end in one chunk. DDL and truncations cannot wait their turn. */
  void park(String origin, RoutedChunk routed, List<Change> changes, NodeException refusal) {
    long scn = routed.scn();
    if (changes.stream().anyMatch(change -> Message.tableOf(change).isEmpty())) {
      throw new Refusals.Halt(scn, refusal);
    }
    if (routed.chunk().index() == 0) {
      queue.park(scn, origin, routed.chunk().commit(), refusal);
    }
    Collection<Run> runs = Run.of(scn, changes, dictionary);
    queue.append(
        scn, changes, runs.stream().map(run -> run.version().name()).collect(Collectors.toSet()));
    for (Run run : runs) {
      queue.explain(
          scn,
          refusal,
          run.version(),
          run.messages().stream().map(Message::next).filter(Objects::nonNull).toList());
      if (!run.version().isBag()) {
        target.report(run.keysOnly(Change.Reason.PARKED, scn));
      }
    }
    if (routed.chunk().last()) {
      LOG.warn(
          "SCN {} from {} is being parked; see hubcap errors list. {}",
          scn,
          origin,
          refusal.getMessage());
    }
  }

  /** Carries out what operators have asked for. No transaction may be open. */
  void serveRequests() {
    for (Optional<ErrorQueue.Request> next = queue.request();
        next.isPresent();
        next = queue.request()) {
      ErrorQueue.Request request = next.get();
      try {
        for (long scn : request.scns()) {
          queue.read(
              scn,
              changes ->
                  Run.of(scn, changes, dictionary)
                      .forEach(request.discard() ? this::discard : this::retry));
          queue.remove(scn);
        }
        target.commit(target.progress());
      } catch (NodeException e) {
        if (e.kind() == NodeException.Kind.UNAVAILABLE) {
          throw e;
        }
        target.rollback();
        if (e.kind() == NodeException.Kind.CONTENDED) {
          return; // The request stays, and the stream need not wait for it.
        }
        request.scns().forEach(scn -> queue.keep(scn, e));
        target.commit(target.progress());
      }
    }
    target.rollback();
  }

  private void retry(Run run) {
    Optional<TableWriter> writer = target.table(run.version());
    if (run.version().isBag()) {
      if (!queue.isSuperseded(run.messages().get(0).scn(), run.version().name())) {
        writer.ifPresent(bag -> target.report(run.writeTo(bag)));
      }
    } else {
      reportFound(
          run, writer, writer.isPresent() ? Change.Reason.RETRIED : Change.Reason.DISCARDED);
    }
  }

  private void discard(Run run) {
    if (run.version().isBag()) {
      // The conflict log keeps what this node will never get.
      target.report(
          run.messages().stream()
              .<Change>map(
                  message ->
                      new Change.RowReport(
                          Change.Reason.DISCARDED,
                          run.table(),
                          message.key(),
                          message.expected(),
                          message.next(),
                          message.scn()))
              .toList());
      return;
    }
    Optional<TableWriter> writer;
    try {
      writer = target.table(run.version());
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.REFUSED) {
        throw e;
      }
      writer = Optional.empty(); // A missing table or column may be why it is being discarded.
    }
    reportFound(run, writer, Change.Reason.DISCARDED);
  }

  private void reportFound(Run run, Optional<TableWriter> writer, Change.Reason reason) {
    long scn = target.progress().scn();
    target.report(
        writer
            .map(
                table ->
                    new KeyedReplay((TableWriter.Keyed) table, run.keys(), run.messages())
                        .found(reason, run.table(), scn))
            .orElseGet(() -> run.keysOnly(reason, scn)));
  }
}
