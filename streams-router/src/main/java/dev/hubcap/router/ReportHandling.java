package dev.hubcap.router;

import dev.hubcap.schemas.Additive;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Answers what a node says of its rows: misses, parked and retried transactions, repairs. */
final class ReportHandling {
  private static final String DRIFT = "drift";

  private final Agreement agreement;
  private final Dispatch dispatch;

  ReportHandling(Agreement agreement) {
    this.agreement = agreement;
    this.dispatch = agreement.dispatch;
  }

  void handle(Change.RowReport report) {
    RoutedTable table = agreement.window.table(report.table());
    if (table.version.isBag()) {
      handleBag(report);
      return;
    }
    WindowKey windowKey = table.windowKey(report.key());
    WindowEntry entry =
        report.reason() == Change.Reason.REPAIR
            ? agreement.findOrBegin(table, windowKey, report.key(), report.found())
            : agreement.window.find(windowKey);
    if (entry == null) {
      // Only if a node's own tables were edited, since a row stays until its marker has passed.
      logUnkeyed(report, "none", report.found());
      return;
    }
    agreement.open(
        entry,
        report.reason() == Change.Reason.PARKED ? entry.table : table,
        report.wanted() != null ? report.wanted() : report.found());
    switch (report.reason()) {
      case MISSED -> missed(entry, table, report);
      case PARKED -> {
        entry.link(dispatch.origin()).pins++;
        // The hub's next miss comes of this, and says nothing about the spoke.
        entry.provisional &= !dispatch.origin().isHub();
      }
      case RETRIED -> {
        unpin(entry);
        answer(entry, table, report, true);
      }
      case DISCARDED -> {
        unpin(entry);
        if (!Objects.equals(report.found(), entry.rowIn(table))) {
          agreement.log(entry, table, DRIFT, "discarded", null, report.found(), report.found());
        }
      }
      case REPAIR -> repair(entry, table, report.found());
    }
  }

  private void handleBag(Change.RowReport report) {
    if (report.reason() == Change.Reason.REPAIR) {
      logUnkeyed(report, "repair", report.wanted());
      dispatch.toOrigin(
          new Change.Correction(report.table(), report.key(), report.found(), report.wanted()));
    } else {
      logUnkeyed(report, "none", report.found());
    }
  }

  private void logUnkeyed(Change.RowReport report, String rule, @Nullable Row result) {
    dispatch.log(
        new Change.Conflict(
            report.table(),
            report.key(),
            DRIFT,
            rule,
            dispatch.origin().node,
            null,
            report.found(),
            null,
            report.wanted(),
            result));
  }

  private void unpin(WindowEntry entry) {
    WindowEntry.Link link = entry.link(dispatch.origin());
    link.pins = Math.max(0, link.pins - 1);
  }

  private void missed(WindowEntry entry, RoutedTable table, Change.RowReport miss) {
    Member origin = dispatch.origin();
    if (origin.isHub() && entry.provisional && agreement.follows(ProtocolRule.TRUST_THE_HUB)) {
      trustTheHub(entry, table, miss.found(), miss.wanted());
    } else if (agreement.follows(ProtocolRule.ANSWER_MISSES)) {
      answer(
          entry,
          table,
          miss,
          entry.isParkedAt(origin) || entry.link(origin).unsettled > origin.marker);
    }
  }

  /** Without the exception for a later message, corrections on a hot row grow quadratically. */
  private void answer(
      WindowEntry entry, RoutedTable table, Change.RowReport report, boolean explained) {
    Member origin = dispatch.origin();
    Row agreed = entry.rowIn(table);
    boolean answered =
        entry.lastSentTo(origin) > report.scn() && agreement.follows(ProtocolRule.ANSWER_ONCE);
    if (!answered && !Objects.equals(report.found(), agreed)) {
      if (!explained) {
        agreement.log(entry, table, DRIFT, "agreed", null, report.found(), agreed);
      }
      agreement.correct(entry, table, report.found());
    }
    if (explained) {
      entry.link(origin).unsettled = entry.lastSentTo(origin);
    }
  }

  /** The hub has not written the row, so the spoke that the entry began from had drifted. */
  private void trustTheHub(
      WindowEntry entry, RoutedTable table, @Nullable Row found, @Nullable Row wanted) {
    Row agreed = entry.rowIn(table);
    Row merged;
    if (Objects.equals(agreed, wanted)) {
      merged = found;
    } else if (found != null && wanted != null && agreed != null) {
      List<Integer> additive = agreement.additive(table);
      merged =
          Row.build(
              found.size(),
              column -> {
                byte[] sum =
                    additive.contains(column) ? Additive.move(column, found, wanted, agreed) : null;
                return sum != null
                    ? sum
                    : (agreed.sameAt(column, wanted) ? found : agreed).value(column);
              });
    } else {
      return; // A later message is on its way to the hub, and what that finds will tell.
    }
    agreement.log(entry, table, DRIFT, "trust-the-hub", null, found, merged);
    entry.provisional = false;
    agreement.agree(entry, table, merged);
    agreement.correctCrossed(entry, table, found);
  }

  /** Has every node check the source's row, unless a newer one is on its way to the source. */
  private void repair(WindowEntry entry, RoutedTable table, @Nullable Row atSource) {
    entry.provisional = false;
    if (agreement.isCrossed(entry) || entry.isParkedAt(dispatch.origin())) {
      agreement.correctCrossed(entry, table, atSource);
    } else {
      entry.set(table, atSource, dispatch.stamp(), column -> false);
    }
    agreement.noteBroadcast(entry);
    dispatch.toOthers(new Change.Correction(entry.table.id, entry.key, entry.row, entry.row));
  }
}
