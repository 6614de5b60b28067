package dev.hubcap.router;

import dev.hubcap.router.rules.Operation;
import dev.hubcap.router.rules.SentTable;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks through an origin's waiting transactions before they are routed, while there are rules. It
 * finds those on which a rule fails, and asks the hub for the rows of which the origin knows only
 * some columns. All that is waiting goes as one batch, so a busy origin needs few round trips.
 */
final class Screening {
  private final Agreement agreement;
  private final Shares shares;
  private final Window window;
  private final RouterStore store;
  private final List<Member> members;
  private final Map<WindowKey, Change.Ask> asks = new LinkedHashMap<>();

  Screening(Agreement agreement, RouterStore store, List<Member> members) {
    this.agreement = agreement;
    this.shares = agreement.shares;
    this.window = agreement.window;
    this.store = store;
    this.members = members;
  }

  /** Whether the origin's next transaction has yet to be screened. */
  boolean isDue(Member origin) {
    return !shares.isEmpty()
        && (origin.screen.isUnderWay() || origin.routed >= origin.screen.cleared);
  }

  /** Whether there is something to screen, or to route that the hub has answered for. */
  boolean canAdvance(Member origin) {
    if (isDue(origin)) {
      return !agreement.queue.holds(origin);
    }
    return origin.screen.lastAsk == 0 || agreement.hub().marker >= origin.screen.lastAsk;
  }

  boolean isCleared(Member origin, long position) {
    return shares.isEmpty() || position <= origin.screen.cleared;
  }

  /** Whether rows that the window had at this SCN may be answers that an origin still needs. */
  boolean needs(long scn) {
    return members.stream()
        .anyMatch(
            origin ->
                origin.screen.firstAsk > 0
                    && scn >= origin.screen.firstAsk
                    && (origin.screen.isUnderWay() || origin.routed < origin.screen.cleared));
  }

  /** Screens one record, and returns its bytes. */
  long step(Member origin) {
    Screen screen = origin.screen;
    if (!screen.isUnderWay()) {
      screen.reset();
      screen.place = origin.queueHead;
      screen.endPlace = origin.queueTail;
      screen.endPosition = origin.accepted;
    }
    long bytes = 0;
    for (Piece piece :
        store.pieces(
            origin.node, screen.endPosition, () -> store.peek(origin.node, screen.place++))) {
      bytes += piece.bytes();
      long position = piece.chunk().commit().position();

      Failure failure =
          position == screen.discarded || !shares.sends(origin, piece.userTag())
              ? null
              : screen(origin, piece);
      if (failure != null) {
        agreement.queue.hold(origin, piece.chunk().commit(), failure);
        screen.endPlace = screen.place;
        break;
      }
      screen.cleared = piece.chunk().last() ? position : screen.cleared;
    }
    sendAsks(screen);
    return bytes;
  }

  private @Nullable Failure screen(Member origin, Piece piece) {
    if (piece.isWhole() && shares.rulesOf(origin).isEmpty()) {
      return null;
    }
    for (Change change : piece.changes()) {
      if (change instanceof Change.RowChange row) {
        try {
          screenRow(origin, piece, row);
        } catch (RuleException e) {
          return Failure.of(e, window.table(row.table()), row);
        }
      } else if (change instanceof Change.RowReport report
          && report.reason() == Change.Reason.STRAY) {
        TableVersion own = window.table(report.table()).version;
        ask(
            window.table(own.keeping(column -> own.key().contains(column.name()))),
            report.key(),
            false);
      } else if (change instanceof Change.Truncate truncate && !origin.isHub()) {
        for (int table : truncate.tables()) {
          TableVersion own = window.table(table).version;
          if (shares.rulesOf(origin).hasPartOf(own)
              && !shares.rulesOf(origin).withholds(Operation.TRUNCATE, own, piece.userTag())) {
            return new Failure(
                own.name().toString(),
                "",
                "%1$s has only a part of %2$s, and its TRUNCATE would empty all of it elsewhere. Discard this, and run hubcap instantiate %1$s --table %2$s."
                    .formatted(origin.node, own.name()));
          }
        }
      }
    }
    return null;
  }

  private void screenRow(Member origin, Piece piece, Change.RowChange row) {
    RoutedTable own = window.table(row.table());
    Change.RowChange routed = piece.userTag() == null ? row : null;
    if (shares.coversOwn(origin, own)) {
      Shares.Sending sending = shares.sending(origin, own);
      SentTable.Sent sent = sending.table().send(row.before(), row.after(), piece.userTag());
      RoutedTable known = sending.known();
      boolean whole = !sending.table().hidesColumns() && (sent == null || sent.entering() == null);
      routed =
          sent != null && whole
              ? new Change.RowChange(known.id, sent.before(), sent.after())
              : null;
      if (sent != null && !whole && !known.version.isBag()) {
        if (sent.before() != null) {
          ask(known, known.keys.keyOf(sent.before()), false);
        }
        if (sent.after() != null) {
          ask(known, known.keys.keyOf(sent.after()), sent.before() == null);
        }
      }
    }
    if (routed != null && !piece.isWhole()) {
      agreement.deliveries.rehearse(origin, piece.chunk().commit(), piece.userTag(), routed);
    }
  }

  private void ask(RoutedTable table, Row key, boolean defaults) {
    asks.merge(
        table.windowKey(key),
        new Change.Ask(table.id, key, defaults),
        (first, next) -> first.defaults() ? first : next);
  }

  private void sendAsks(Screen screen) {
    if (asks.isEmpty()) {
      return;
    }
    Dispatch dispatch = agreement.dispatch;
    screen.lastAsk = dispatch.scn();
    screen.firstAsk = screen.firstAsk == 0 ? screen.lastAsk : screen.firstAsk;
    dispatch.begin(agreement.hub(), new Commit(0, 0, 0), null, true);
    asks.values().forEach(dispatch::toOrigin);
    agreement.end();
    asks.clear();
  }
}
