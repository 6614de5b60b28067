package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.List;
import java.util.function.Supplier;

/** The real applier, kept connected as {@link ApplyLoop} does it, for tests outside its package. */
public final class SimulatedApplier {
  private final Supplier<ApplyTarget> sessions;
  private final Dictionary dictionary;
  private final boolean retryReplays;
  private Refusals refusals = new Refusals(true);
  private ApplyTarget target;
  private Applier applier;
  private int offset;

  /** Takes whether a retry replays keyed rows, which the product must never do. */
  public SimulatedApplier(
      Supplier<ApplyTarget> sessions, Dictionary dictionary, boolean retryReplays) {
    this.sessions = sessions;
    this.dictionary = dictionary;
    this.retryReplays = retryReplays;
  }

  /** Applies up to so many records as one poll, and then serves the operator's requests. */
  public void poll(List<RoutedRecord> topic, int records) {
    try {
      if (applier == null) {
        target = sessions.get();
        applier = new Applier(target, dictionary, refusals);
        offset = Math.toIntExact(applier.committed().resumeOffset());
      }
      for (int end = Math.min(topic.size(), offset + records); offset < end; offset++) {
        applier.apply(offset, topic.get(offset));
      }
      applier.commit();
      if (!applier.isInsideTransaction()) {
        if (retryReplays) {
          replayRequests();
        }
        applier.serveRequests();
      }
    } catch (NodeException e) {
      disconnect();
    } catch (Refusals.Halt e) {
      crash(); // As if an operator resumed it at once.
    }
  }

  /** Loses the open transaction and all that was in memory. */
  public void crash() {
    disconnect();
    refusals = new Refusals(true);
  }

  private void disconnect() {
    if (applier != null) {
      applier.close();
      applier = null;
    }
  }

  private void replayRequests() {
    ErrorQueue queue = target.errorQueue();
    for (long scn : queue.request().map(ErrorQueue.Request::scns).orElse(List.of())) {
      queue.read(scn, changes -> Run.of(scn, changes, dictionary).forEach(run -> replay(run, scn)));
      queue.remove(scn);
      target.commit(target.progress());
    }
  }

  private void replay(Run run, long scn) {
    target.report(run.writeTo(target.table(run.version()).orElseThrow()));
    if (!run.version().isBag()) {
      target.report(run.keysOnly(Change.Reason.DISCARDED, scn)); // Lets the router forget the rows.
    }
  }
}
