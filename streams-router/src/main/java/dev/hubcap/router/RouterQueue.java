package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.ParkedAtRouter;
import dev.hubcap.schemas.records.RouterState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The router's error queue. A transaction on which a receive rule failed is kept from that node
 * alone: its changes wait on disk, and its rows stay in the window. One on which a send rule failed
 * stays first in its origin's queue, since what follows may build on it.
 */
final class RouterQueue {
  // The list is part of every report. Beyond this, a node's last entry takes its further ones.
  private static final int MOST_FOR_A_NODE = 20;
  private static final int MOST_IN_ALL = 100;

  private final LargeValues disk;
  private final Window window;
  private final List<Item> items = new ArrayList<>();
  private long lastId;

  /** The changing form of {@link ParkedAtRouter}. */
  static final class Item {
    final ParkedAtRouter first;
    Failure failure;
    long scn;
    long transactions;
    long rows;
    int firstPart;
    int endPart;
    int triedPart;
    ParkedAtRouter.Request request;

    Item(ParkedAtRouter state) {
      first = state;
      failure = new Failure(state.table(), state.key(), state.message());
      scn = state.scn();
      transactions = state.transactions();
      rows = state.rows();
      firstPart = state.firstPart();
      endPart = state.endPart();
      triedPart = state.triedPart();
      request = state.request();
    }

    ParkedAtRouter state() {
      return new ParkedAtRouter(
          first.id(),
          first.node(),
          first.origin(),
          first.sending(),
          first.position(),
          first.timeMicros(),
          scn,
          transactions,
          rows,
          failure.table(),
          failure.key(),
          failure.message(),
          firstPart,
          endPart,
          triedPart,
          request);
    }
  }

  /** Changes that were parked together, and their SCN. */
  record Part(long scn, List<Change> changes) {}

  /**
   * A keyed row that changes are about.
   *
   * @param before as it was before the first
   * @param spokenOf whether the node has itself named its key
   * @param written the values that it went through
   */
  record Touched(RoutedTable table, @Nullable Row before, boolean spokenOf, List<Row> written) {}

  RouterQueue(Disk disk, Window window, RouterState state) {
    this.disk = new LargeValues(disk);
    this.window = window;
    this.lastId = state.lastParked();
    state.parked().forEach(parked -> items.add(new Item(parked)));
  }

  List<ParkedAtRouter> state() {
    return items.stream().map(Item::state).toList();
  }

  long lastId() {
    return lastId;
  }

  void request(Predicate<ParkedAtRouter> which, ParkedAtRouter.Request request) {
    for (Item item : items) {
      if (which.test(item.state()) && item.request != ParkedAtRouter.Request.SENDING) {
        item.request = request;
        item.triedPart = item.firstPart;
      }
    }
  }

  /** It comes before all other work, so that nothing changes between trying and sending. */
  Optional<Item> beingSent() {
    return find(item -> item.request == ParkedAtRouter.Request.SENDING);
  }

  Optional<Item> requested() {
    return find(item -> item.request != ParkedAtRouter.Request.NONE);
  }

  void remove(Item item) {
    items.remove(item);
  }

  void hold(Member origin, Commit commit, Failure failure) {
    add(origin, origin, true, commit, failure);
  }

  boolean holds(Member origin) {
    return find(item -> item.first.sending() && item.first.node().equals(origin.node)).isPresent();
  }

  /** Notes that a large transaction is to be kept from the node, before any of it goes out. */
  void reserve(Member node, Member origin, Commit commit, Failure failure) {
    add(node, origin, false, commit, failure);
  }

  /** The entry that takes this transaction's changes for the node, if a rule has failed on it. */
  Optional<Item> entryFor(Member node, Member origin, Commit commit, long scn) {
    return find(
        item ->
            isFor(item, node)
                && (item.scn == 0
                    ? item.first.origin().equals(origin.node)
                        && item.first.position() == commit.position()
                    : item.scn == scn));
  }

  Item open(Member node, Member origin, Commit commit, Failure failure) {
    List<Item> own = items.stream().filter(item -> isFor(item, node) && item.scn > 0).toList();
    if (own.size() < (items.size() < MOST_IN_ALL ? MOST_FOR_A_NODE : 1)) {
      return add(node, origin, false, commit, failure);
    }
    Item last = own.get(own.size() - 1);
    last.transactions++;
    return last;
  }

  /** Takes changes to rows and corrections, in the hub's terms. */
  void append(Item item, Member node, long scn, List<Change> changes) {
    item.scn = scn;
    item.rows += changes.size();
    List<Change> stored = new ArrayList<>(List.of(new Change.Marker(scn)));
    stored.addAll(changes);
    disk.replace(key(item, item.endPart++), ChangeBytes.encode(stored));
    rowsOf(changes).keySet().forEach(key -> entry(key).link(node).pins++);
  }

  Part part(Item item, int number) {
    List<Change> stored = ChangeBytes.decode(requireNonNull(disk.get(key(item, number))));
    return new Part(((Change.Marker) stored.get(0)).scn(), stored.subList(1, stored.size()));
  }

  void dropFirstPart(Item item, Member node, Part part) {
    rowsOf(part.changes()).keySet().forEach(key -> entry(key).link(node).pins--);
    item.rows -= part.changes().size();
    disk.replace(key(item, item.firstPart++), null);
  }

  /** The keyed rows, each with the first change to it. */
  Map<WindowKey, Touched> rowsOf(List<Change> changes) {
    Map<WindowKey, Touched> rows = new LinkedHashMap<>();
    for (Change change : changes) {
      if (change instanceof Change.Correction correction) {
        RoutedTable table = window.table(correction.table());
        rows.putIfAbsent(
            table.windowKey(correction.key()),
            new Touched(
                table,
                correction.expected(),
                correction.expected() == null && correction.agreed() == null,
                new ArrayList<>()));
      } else if (change instanceof Change.RowChange row
          && !window.table(row.table()).version.isBag()) {
        RoutedTable table = window.table(row.table());
        if (row.before() != null) {
          rows.putIfAbsent(
              table.windowKeyOf(row.before()),
              new Touched(table, row.before(), false, new ArrayList<>()));
        }
        if (row.after() != null) {
          Touched touched =
              rows.computeIfAbsent(
                  table.windowKeyOf(row.after()),
                  unused -> new Touched(table, null, false, new ArrayList<>()));
          if (touched.table().id == table.id) {
            touched.written().add(row.after());
          }
        }
      }
    }
    return rows;
  }

  /** Every row that was just routed, or is pinned, has one. */
  WindowEntry entry(WindowKey key) {
    WindowEntry entry = requireNonNull(window.find(key));
    window.touch(entry);
    return entry;
  }

  private Item add(Member node, Member origin, boolean sending, Commit commit, Failure failure) {
    Item item =
        new Item(
            new ParkedAtRouter(
                ++lastId,
                node.node,
                origin.node,
                sending,
                commit.position(),
                commit.timeMicros(),
                0,
                1,
                0,
                failure.table(),
                failure.key(),
                failure.message(),
                0,
                0,
                0,
                ParkedAtRouter.Request.NONE));
    items.add(item);
    return item;
  }

  private Optional<Item> find(Predicate<Item> test) {
    return items.isEmpty() ? Optional.empty() : items.stream().filter(test).findFirst();
  }

  private static boolean isFor(Item item, Member node) {
    return !item.first.sending() && item.first.node().equals(node.node);
  }

  private static byte[] key(Item item, int part) {
    return ("parked/" + item.first.id() + "/" + part).getBytes(UTF_8);
  }
}
