package dev.hubcap.router;

import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.ParkedAtRouter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries out operators' requests on the router's error queue. As at a node, a keyed row is never
 * replayed: the node is corrected to what is agreed by now.
 */
final class Retrying {
  private final Agreement agreement;
  private final RouterQueue queue;
  private final Dispatch dispatch;

  Retrying(Agreement agreement) {
    this.agreement = agreement;
    this.queue = agreement.queue;
    this.dispatch = agreement.dispatch;
  }

  /** Deals with one part, in a transaction of its own, and returns how many changes it had. */
  long step(RouterQueue.Item item, Member node) {
    boolean discard = item.request == ParkedAtRouter.Request.DISCARD;
    if (item.firstPart == item.endPart) {
      if (item.first.sending() && discard) {
        node.screen.discarded = item.first.position();
      }
      queue.remove(item);
      return 0;
    }
    RouterQueue.Part part = queue.firstPart(item);
    dispatch.begin(node, new Commit(0, 0, item.first.timeMicros()), null, true);
    Failure failure = discard ? null : retry(node, part);
    if (failure == null) {
      queue.dropFirstPart(item, node, part);
    } else {
      item.failure = failure;
      item.request = ParkedAtRouter.Request.NONE;
    }
    agreement.end();
    return part.changes().size();
  }

  /** Sends nothing if a rule still fails. */
  private @Nullable Failure retry(Member node, RouterQueue.Part part) {
    Map<WindowKey, RouterQueue.Touched> keyed = queue.rowsOf(part.changes());
    for (WindowKey key : keyed.keySet()) {
      WindowEntry entry = queue.entry(key);
      agreement.widen(entry, entry.table, null);
      try {
        agreement.tailored.shown(entry);
      } catch (RuleException e) {
        return Failure.of(e, entry.table, entry.key);
      }
    }
    List<Change> bags = new ArrayList<>();
    for (Change change : part.changes()) {
      if (change instanceof Change.RowChange row && isLiveBag(row, part.scn())) {
        try {
          Optional.ofNullable(agreement.deliveries.tailor(node, row, null)).ifPresent(bags::add);
        } catch (RuleException e) {
          return Failure.of(e, agreement.window.table(row.table()), row);
        }
      }
    }
    keyed.forEach(
        (key, touched) -> {
          WindowEntry entry = queue.entry(key);
          agreement.tailored.correctShown(
              entry, touched.table(), touched.before(), touched.spokenOf());
          entry.link(node).unsettled = dispatch.scn();
        });
    bags.forEach(dispatch::toOrigin);
    return null;
  }

  private boolean isLiveBag(Change.RowChange row, long scn) {
    RoutedTable table = agreement.window.table(row.table());
    return table.version.isBag() && agreement.window.truncations(table).last().scn() <= scn;
  }
}
