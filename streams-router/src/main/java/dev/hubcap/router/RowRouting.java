package dev.hubcap.router;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Routes a run of one transaction's row changes. Each row's changes are netted first. Where they
 * began from the agreed row they go on as they came, in an order that the origin's unique indexes
 * allowed. Otherwise the net change is a conflict, which is resolved once, here.
 */
final class RowRouting {
  private final Agreement agreement;

  /** What the run does to one row. */
  private static final class Net {
    final RoutedTable table;
    final WindowEntry entry;
    final @Nullable Row before;
    final boolean conflicts;
    @Nullable Row after;

    Net(RoutedTable table, WindowEntry entry, @Nullable Row before) {
      this.table = table;
      this.entry = entry;
      this.before = before;
      this.conflicts = !Objects.equals(entry.rowIn(table), before);
    }
  }

  RowRouting(Agreement agreement) {
    this.agreement = agreement;
  }

  /** No DDL or truncation lies within the run. */
  void route(List<Change.RowChange> run) {
    Map<WindowKey, Net> nets = new LinkedHashMap<>();
    for (Change.RowChange change : run) {
      RoutedTable table = agreement.window.table(change.table());
      if (table.version.isBag()) {
        agreement.dispatch.toOthers(change);
      } else {
        add(table, change.before(), change.after(), nets);
      }
    }
    nets.values().forEach(this::settle);
  }

  private void add(
      RoutedTable table, @Nullable Row before, @Nullable Row after, Map<WindowKey, Net> nets) {
    Net from = before == null ? null : net(table, before, before, nets);
    Net to = after == null ? null : net(table, after, null, nets);
    if (from != null) {
      from.after = null;
    }
    if (to != null) {
      to.after = after;
    }
    // A change of key is a delete and an insert, and only one of the two may conflict.
    Row sentBefore = from == null || from.conflicts ? null : before;
    Row sentAfter = to == null || to.conflicts ? null : after;
    if (sentBefore != null || sentAfter != null) {
      agreement.broadcast(table, sentBefore, sentAfter);
    }
  }

  private Net net(RoutedTable table, Row image, @Nullable Row before, Map<WindowKey, Net> nets) {
    Row key = table.keys.keyOf(image);
    WindowKey windowKey = table.windowKey(key);
    Net net = nets.get(windowKey);
    if (net != null && net.table.id != table.id) {
      // The table changed under a tag or with the event triggers off, so no DDL ended the run.
      settle(net);
      net = null;
    }
    if (net == null) {
      WindowEntry entry = agreement.findOrBegin(table, windowKey, key, before);
      logIfTruncatedUnseen(entry);
      agreement.open(entry, table, image);
      net = new Net(table, entry, before);
      nets.put(windowKey, net);
    }
    return net;
  }

  /** The origin truncated and wrote the row again at once, so no sweep will meet what it wiped. */
  private void logIfTruncatedUnseen(WindowEntry entry) {
    Truncations truncations = agreement.window.truncations(entry.table);
    if (entry.row != null
        && entry.truncations < truncations.count()
        && truncations.last().scn() == agreement.dispatch.scn()
        && entry.hasWriteInFlightTo(agreement.dispatch.origin())) {
      agreement.log(entry, entry.table, "truncate/write", "truncate", null, null, null);
    }
  }

  private void settle(Net net) {
    if (net.conflicts && Objects.equals(net.before, net.after)) {
      return; // As if it had not written. A correction could put drift on the hub, unlogged.
    }
    WindowEntry entry = net.entry;
    boolean crossed = agreement.isCrossed(entry);
    entry.provisional &= !agreement.dispatch.origin().isHub();
    if (!net.conflicts) {
      entry.set(
          net.table,
          net.after,
          agreement.dispatch.stamp(),
          column -> Agreement.differs(net.before, net.after, column));
      agreement.noteBroadcast(entry);
    } else {
      agreement.agree(
          entry, net.table, agreement.resolve(entry, net.table, kind(net), net.before, net.after));
    }
    if (net.conflicts || (crossed && agreement.follows(ProtocolRule.CHECK_THE_ORIGIN))) {
      agreement.correctCrossed(entry, net.table, net.after);
    }
  }

  private String kind(Net net) {
    if (net.before == null) {
      return "insert/insert";
    }
    String incoming = net.after == null ? "delete/" : "update/";
    if (net.entry.row != null) {
      return incoming + "update";
    }
    Stamp truncation = agreement.window.truncations(net.table).last();
    return incoming
        + (Arrays.stream(net.entry.stamps).allMatch(truncation::equals) ? "truncate" : "delete");
  }
}
