package dev.hubcap.apply;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.Event;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes transactions out of the error queue. A retry never replays a keyed row, which may have
 * changed since: it reports what the row holds, and the router corrects it. Only a bag's rows are
 * replayed. Events follow the rows, and so need a second retry where there are corrections to wait
 * for.
 */
final class Requests {
  private final ApplyTarget target;
  private final ErrorQueue queue;
  private final Dictionary dictionary;

  Requests(ApplyTarget target, Dictionary dictionary) {
    this.target = target;
    this.queue = target.errorQueue();
    this.dictionary = dictionary;
  }

  /** Carries out what operators have asked for. No transaction may be open. */
  void serve() {
    for (Optional<ErrorQueue.Request> next = queue.request();
        next.isPresent();
        next = queue.request()) {
      ErrorQueue.Request request = next.get();
      try {
        for (long scn : request.scns()) {
          if (request.discard()) {
            discard(scn);
          } else {
            retry(scn);
          }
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

  private void retry(long scn) {
    ErrorQueue.Entry entry = queue.entry(scn);
    Set<TableVersion> tables = new HashSet<>();
    forEachRun(
        scn,
        run -> {
          tables.add(run.version());
          if (!run.holdsEvents() && !entry.rowsRetried()) {
            retry(run.narrowedFor(target, dictionary));
          }
        });
    if (tables.stream().anyMatch(Run::isEvents)) {
      if (!entry.rowsRetried() && !tables.stream().allMatch(TableVersion::isBag)) {
        queue.keepEvents(scn);
        return;
      }
      deliverEvents(scn, entry);
    }
    queue.remove(scn);
  }

  private void deliverEvents(long scn, ErrorQueue.Entry entry) {
    if (queue.awaitsRows(scn)) {
      throw NodeException.refused(
          "Its events wait for rows that were refused again. Retry or discard those first.");
    }
    forEachRun(
        scn,
        run -> {
          if (run.holdsEvents()) {
            target.deliver(
                run.messages().stream()
                    .map(
                        message ->
                            Event.of(
                                requireNonNull(message.next()),
                                entry.origin(),
                                scn,
                                entry.committedAt()))
                    .toList());
          }
        });
  }

  private void discard(long scn) {
    boolean rowsRetried = queue.entry(scn).rowsRetried();
    forEachRun(
        scn,
        run -> {
          if (run.holdsEvents() || !rowsRetried) {
            discard(run);
          }
        });
    queue.remove(scn);
  }

  private void forEachRun(long scn, Consumer<Run> action) {
    queue.read(scn, changes -> Run.of(scn, changes, dictionary).forEach(action));
  }

  private void retry(Run run) {
    Optional<TableWriter> writer = target.table(run.version());
    if (run.version().isBag()) {
      if (!queue.isSuperseded(run.messages().get(0).scn(), run.version().id())) {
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
    Run kept = run;
    Optional<TableWriter> writer;
    try {
      kept = run.narrowedFor(target, dictionary);
      writer = target.table(kept.version());
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.REFUSED) {
        throw e;
      }
      writer = Optional.empty(); // A missing table or column may be why it is being discarded.
    }
    reportFound(kept, writer, Change.Reason.DISCARDED);
  }

  private void reportFound(Run run, Optional<TableWriter> writer, Change.Reason reason) {
    long scn = target.progress().scn();
    target.report(
        writer
            .map(
                table ->
                    KeyedReplay.reading((TableWriter.Keyed) table, run.keys(), run.messages())
                        .found(reason, run.table(), scn))
            .orElseGet(() -> run.keysOnly(reason, scn)));
  }
}
