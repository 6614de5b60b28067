package dev.hubcap.router;

import dev.hubcap.router.rules.Operation;
import dev.hubcap.router.rules.ReceivedTable;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the origin of the open transaction where rules bear on the table there. What it holds is
 * in its own terms, and is compared with what the rules make of the agreed row.
 */
final class TailoredCorrections {
  private final Window window;
  private final Dispatch dispatch;
  private final Shares shares;
  private final Deliveries deliveries;

  /** A row, or its absence, in a version of the node's own. */
  record Held(RoutedTable table, @Nullable Row row) {}

  TailoredCorrections(Window window, Dispatch dispatch, Shares shares, Deliveries deliveries) {
    this.window = window;
    this.dispatch = dispatch;
    this.shares = shares;
    this.deliveries = deliveries;
  }

  /**
   * Sends the step from what is held, and returns it if it writes.
   *
   * @param evenIfEqual whether to send a mere check
   */
  Optional<Change.Correction> correct(WindowEntry entry, Held held, boolean evenIfEqual) {
    Member node = dispatch.origin();
    Change.Correction step;
    try {
      step = step(entry, held);
    } catch (RuleException e) {
      park(entry, e);
      return Optional.empty();
    }
    boolean writes = step != null && !Objects.equals(step.expected(), step.agreed());
    if (step != null && (writes || evenIfEqual)) {
      WindowEntry.Link link = entry.link(node);
      link.checked = dispatch.scn();
      link.corrected = writes ? dispatch.scn() : link.corrected;
      dispatch.toOrigin(step);
    }
    return writes ? Optional.ofNullable(step) : Optional.empty();
  }

  /**
   * The same for a node that has not spoken of the row, and is taken to hold what it was shown of a
   * row of the hub's.
   *
   * @param evenIfHidden whether it may be told the key of a row that it is not shown
   */
  void correctShown(WindowEntry entry, RoutedTable table, @Nullable Row was, boolean evenIfHidden) {
    try {
      Shares.Received received = shares.received(dispatch.origin(), table);
      Row shown = was == null ? null : Deliveries.shownOrNull(received.table(), was);
      if (shown != null || evenIfHidden || !received.table().hidesRows() || shown(entry) != null) {
        correct(entry, new Held(received.inserted(), shown), true);
      }
    } catch (RuleException e) {
      park(entry, e);
    }
  }

  /**
   * A bag has no agreed row, so one that was written outside the origin's share is taken back as it
   * is.
   */
  void takeBackIfHidden(RoutedTable own, Row written, RoutedTable table, Row routed) {
    try {
      ReceivedTable view = shares.received(dispatch.origin(), table).table();
      if (!table.version.equals(TableVersion.EVENTS)
          && !view.skips(Operation.DELETE, null, null)
          && view.show(routed) == null) {
        dispatch.toOrigin(new Change.Correction(own.id, Row.ofText(), written, null));
      }
    } catch (RuleException e) {
      deliveries.park(dispatch.origin(), Failure.of(e, table, Row.ofText()), List.of());
    }
  }

  /** The agreed row as the origin gets it. Throws {@link RuleException}. */
  @Nullable Row shown(WindowEntry entry) {
    return entry.row == null
        ? null
        : shares.received(dispatch.origin(), entry.table).table().show(entry.row);
  }

  boolean showsAny(RoutedTable table, List<Row> rows) {
    try {
      ReceivedTable view = shares.received(dispatch.origin(), table).table();
      return rows.stream().anyMatch(row -> Deliveries.shownOrNull(view, row) != null);
    } catch (RuleException e) {
      return false;
    }
  }

  /** Whether there is an agreed row that the origin does not get. */
  boolean isHidden(WindowEntry entry) {
    try {
      return entry.row != null && shown(entry) == null;
    } catch (RuleException e) {
      return true;
    }
  }

  /** Saves in the conflict log what a correction is about to overwrite. */
  void log(Change.Correction step, String kind) {
    dispatch.log(
        new Change.Conflict(
            step.table(),
            step.key(),
            kind,
            "agreed",
            dispatch.origin().node,
            null,
            step.expected(),
            null,
            step.agreed(),
            step.agreed()));
  }

  /** Null if the rules let the node stay as it is. */
  private Change.@Nullable Correction step(WindowEntry entry, Held held) {
    Member node = dispatch.origin();
    Shares.Received received = shares.received(node, entry.table);
    Row shown = shown(entry);
    Row row = held.row();
    Change.Correction step;
    if (row == null) {
      step = new Change.Correction(received.inserted().id, entry.key, null, shown);
    } else {
      // DDL may have come between, so only the columns count that both have.
      List<String> ids = held.table().version.columnIds();
      RoutedTable common =
          window.table(received.updated().version.keeping(column -> ids.contains(column.id())));
      step =
          new Change.Correction(
              common.id,
              entry.key,
              row.select(held.table().placesOf(common)),
              shown == null ? null : shown.select(received.inserted().placesOf(common)));
    }
    boolean stays =
        !Objects.equals(step.expected(), step.agreed())
            && (received.table().skips(Operation.of(step.expected(), step.agreed()), null, null)
                || (shown == null
                    && row != null
                    && shares.sending(node, held.table()).table().isLocal(row)));
    return stays || received.table().isAbsent() ? null : step;
  }

  private void park(WindowEntry entry, RuleException cause) {
    deliveries.park(
        dispatch.origin(),
        Failure.of(cause, entry.table, entry.key),
        List.of(new Change.Correction(entry.table.id, entry.key, null, null)));
  }
}
