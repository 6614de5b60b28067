package dev.hubcap.router;

import dev.hubcap.router.rules.Operation;
import dev.hubcap.router.rules.ReceivedTable;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each spoke that has rules its own form of what goes to all the others. */
final class Deliveries {
  private final Window window;
  private final Dispatch dispatch;
  private final Shares shares;
  private final RouterQueue queue;
  private final List<Member> members;

  Deliveries(
      Window window, Dispatch dispatch, Shares shares, RouterQueue queue, List<Member> members) {
    this.window = window;
    this.dispatch = dispatch;
    this.shares = shares;
    this.queue = queue;
    this.members = members;
  }

  /** Takes changes of the open transaction. */
  void deliver(List<Change> changes) {
    for (Member node : members) {
      if (!changes.isEmpty() && dispatch.reaches(node) && !shares.receivesWhole(node)) {
        deliver(node, changes);
      }
    }
  }

  /** Tries a change of a large transaction, so that none of it goes where a rule will fail. */
  void rehearse(Member origin, Commit commit, @Nullable Tag userTag, Change.RowChange change) {
    for (Member node : members) {
      if (node.number != origin.number
          && !node.left
          && !shares.receivesWhole(node)
          && queue.entryFor(node, origin, commit, -1).isEmpty()) {
        try {
          tailor(node, change, userTag);
        } catch (RuleException e) {
          queue.reserve(node, origin, commit, Failure.of(e, window.table(change.table()), change));
        }
      }
    }
  }

  /** Keeps changes to rows from a node, as part of the open transaction. */
  void park(Member node, Failure failure, List<Change> changes) {
    RouterQueue.Item item =
        parking(node)
            .orElseGet(() -> queue.open(node, dispatch.origin(), dispatch.commit(), failure));
    queue.append(item, node, dispatch.scn(), changes);
    dispatch.takeScn();
  }

  /** Null if the node gets nothing of it. Throws {@link RuleException}. */
  Change.@Nullable RowChange tailor(Member node, Change.RowChange change, @Nullable Tag userTag) {
    RoutedTable table = window.table(change.table());
    if (!shares.covers(node, table)) {
      return change;
    }
    Shares.Received received = shares.received(node, table);
    ReceivedTable view = received.table();
    Row after = change.after() == null ? null : view.show(change.after());
    // A row on which a rule fails was parked as it came to be, so it must not park its own mending.
    Row before =
        change.before() == null
            ? null
            : table.version.isBag()
                ? view.show(change.before())
                : shownOrNull(view, change.before());
    if (Objects.equals(view.asUpdated(before), view.asUpdated(after))
        || view.skips(Operation.of(before, after), userTag, change.after())) {
      return null;
    }
    if (before == null) {
      return new Change.RowChange(received.inserted().id, null, after);
    }
    return after == null
        ? new Change.RowChange(received.updated().id, view.asUpdated(before), null)
        : new Change.RowChange(
            received.updated().id,
            view.asUpdated(before),
            view.asUpdated(after),
            view.placesInUpdate(change.additive()),
            change.groups().stream()
                .map(view::placesInUpdate)
                .filter(group -> !group.isEmpty())
                .toList());
  }

  static @Nullable Row shownOrNull(ReceivedTable view, Row row) {
    try {
      return view.show(row);
    } catch (RuleException e) {
      return null;
    }
  }

  private void deliver(Member node, List<Change> changes) {
    Failure failure = parking(node).map(item -> item.failure).orElse(null);
    List<@Nullable Change> tailored = new ArrayList<>();
    for (int next = 0; next < changes.size() && failure == null; next++) {
      Change change = changes.get(next);
      try {
        tailored.add(tailor(node, change));
      } catch (RuleException e) {
        failure =
            change instanceof Change.Correction check
                ? Failure.of(e, window.table(check.table()), check.key())
                : Failure.of(
                    e,
                    window.table(((Change.RowChange) change).table()),
                    (Change.RowChange) change);
      }
    }
    if (failure != null) {
      // DDL cannot wait, since the rows of later transactions need it.
      tailored.clear();
      changes.stream()
          .filter(change -> !isAboutARow(change))
          .forEach(change -> tailored.add(tailor(node, change)));
      park(node, failure, changes.stream().filter(change -> isOwed(node, change)).toList());
    }
    for (Change change : tailored) {
      if (change != null) {
        dispatch.toNode(node, change);
      }
    }
  }

  private @Nullable Change tailor(Member node, Change change) {
    if (change instanceof Change.RowChange row) {
      return tailor(node, row, dispatch.userTag());
    }
    if (change instanceof Change.Correction check) {
      return tailorCheck(node, check);
    }
    return Statements.without(change, (operation, table) -> refuses(node, operation, table));
  }

  /** A row that is kept from the node is not checked there, since that would tell its key. */
  private @Nullable Change tailorCheck(Member node, Change.Correction check) {
    RoutedTable table = window.table(check.table());
    if (!shares.covers(node, table)) {
      return Objects.equals(check.expected(), check.agreed()) ? check : null;
    }
    Shares.Received received = shares.received(node, table);
    ReceivedTable view = received.table();
    Row expected = check.expected() == null ? null : shownOrNull(view, check.expected());
    Row agreed = check.agreed() == null ? null : view.show(check.agreed());
    if (!Objects.equals(expected, agreed)
        ? view.skips(Operation.of(expected, agreed), null, null)
        : agreed == null) {
      return null;
    }
    return expected == null
        ? new Change.Correction(received.inserted().id, check.key(), null, agreed)
        : new Change.Correction(
            received.updated().id, check.key(), view.asUpdated(expected), view.asUpdated(agreed));
  }

  private boolean isOwed(Member node, Change change) {
    return change instanceof Change.RowChange row
        ? !refuses(node, Operation.of(row.before(), row.after()), row.table())
        : isAboutARow(change);
  }

  private boolean refuses(Member node, Operation operation, int table) {
    return shares.rulesOf(node).refuses(operation, window.table(table).version, dispatch.userTag());
  }

  private Optional<RouterQueue.Item> parking(Member node) {
    return queue.entryFor(node, dispatch.origin(), dispatch.commit(), dispatch.scn());
  }

  private static boolean isAboutARow(Change change) {
    return change instanceof Change.RowChange || change instanceof Change.Correction;
  }
}
