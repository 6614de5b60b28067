package dev.hubcap.router;

import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.ParkedAtRouter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries out operators' requests on the router's error queue, a part at a time. A retry first sees
 * whether the rules pass on every part, and then sends them all under one SCN. As at a node, a
 * keyed row is never replayed: the node is corrected to what is agreed by now.
 */
final class Retrying {
  private final Agreement agreement;
  private final RouterQueue queue;

  Retrying(Agreement agreement) {
    this.agreement = agreement;
    this.queue = agreement.queue;
  }

  /** Returns how many changes it dealt with. */
  long step(RouterQueue.Item item, Member node) {
    if (item.firstPart == item.endPart) {
      if (item.first.sending() && item.request == ParkedAtRouter.Request.DISCARD) {
        node.screen.discarded = item.first.position();
      }
      queue.remove(item);
      return 0;
    }
    agreement.dispatch.begin(node, new Commit(0, 0, item.first.timeMicros()), null, true);
    boolean trying = item.request == ParkedAtRouter.Request.RETRY;
    RouterQueue.Part part = queue.part(item, trying ? item.triedPart++ : item.firstPart);
    if (trying) {
      tryOut(item, node, part);
    } else {
      if (item.request == ParkedAtRouter.Request.SENDING) {
        send(node, part);
      }
      queue.dropFirstPart(item, node, part);
    }
    if (!trying
        && item.request == ParkedAtRouter.Request.SENDING
        && item.firstPart < item.endPart) {
      agreement.suspend();
    } else {
      agreement.end();
    }
    return part.changes().size();
  }

  private void tryOut(RouterQueue.Item item, Member node, RouterQueue.Part part) {
    Failure failure = failureIn(node, part);
    if (failure != null) {
      item.failure = failure;
      item.request = ParkedAtRouter.Request.NONE;
    } else if (item.triedPart == item.endPart) {
      item.request = ParkedAtRouter.Request.SENDING;
    }
  }

  private @Nullable Failure failureIn(Member node, RouterQueue.Part part) {
    for (WindowKey key : queue.rowsOf(part.changes()).keySet()) {
      WindowEntry entry = queue.entry(key);
      agreement.widen(entry, entry.table, null);
      try {
        agreement.tailored.shown(entry);
      } catch (RuleException e) {
        return Failure.of(e, entry.table, entry.key);
      }
    }
    for (Change.RowChange row : bagRows(part)) {
      try {
        agreement.deliveries.tailor(node, row, null);
      } catch (RuleException e) {
        return Failure.of(e, agreement.window.table(row.table()), row);
      }
    }
    return null;
  }

  private void send(Member node, RouterQueue.Part part) {
    queue
        .rowsOf(part.changes())
        .forEach(
            (key, touched) -> {
              WindowEntry entry = queue.entry(key);
              agreement.tailored.correctShown(
                  entry,
                  touched.table(),
                  touched.before(),
                  touched.spokenOf()
                      || agreement.tailored.showsAny(touched.table(), touched.written()));
              entry.link(node).unsettled = agreement.dispatch.scn();
            });
    for (Change.RowChange row : bagRows(part)) {
      Optional.ofNullable(agreement.deliveries.tailor(node, row, null))
          .ifPresent(agreement.dispatch::toOrigin);
    }
  }

  /** Without those whose table has been emptied since. */
  private List<Change.RowChange> bagRows(RouterQueue.Part part) {
    List<Change.RowChange> rows = new ArrayList<>();
    for (Change change : part.changes()) {
      if (change instanceof Change.RowChange row) {
        RoutedTable table = agreement.window.table(row.table());
        if (table.version.isBag()
            && agreement.window.truncations(table).last().scn() <= part.scn()) {
          rows.add(row);
        }
      }
    }
    return rows;
  }
}
