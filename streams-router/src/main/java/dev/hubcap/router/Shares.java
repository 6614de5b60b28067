package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.router.rules.ReceivedTable;
import dev.hubcap.router.rules.RuleBook;
import dev.hubcap.router.rules.SentTable;
import dev.hubcap.router.rules.SpokeRules;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.Tag;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The send and receive rules in force, made ready for each node and version of a table. */
final class Shares {
  private static final byte[] IN_FORCE = "rules".getBytes(UTF_8);
  private static final byte[] NEXT = "rules/next".getBytes(UTF_8);

  private final LargeValues disk;
  private final Window window;
  private final Map<Member, OfNode> nodes = new HashMap<>();
  private RuleBook book;
  private boolean empty;
  private boolean waiting;
  private String digest;

  /** A table on its way to a node, with the versions in which it goes. */
  record Received(ReceivedTable table, RoutedTable inserted, RoutedTable updated) {}

  /** A table on its way from a node, with the version in which its changes are routed. */
  record Sending(SentTable table, RoutedTable known) {}

  private static final class OfNode {
    final SpokeRules rules;
    final boolean receivesWhole;
    final Map<Integer, Boolean> covered = new HashMap<>();
    final Map<Integer, Boolean> ownCovered = new HashMap<>();
    final Map<Integer, Supplier<Received>> received = new HashMap<>();
    final Map<Integer, Supplier<Sending>> sending = new HashMap<>();

    OfNode(SpokeRules rules) {
      this.rules = rules;
      this.receivesWhole = rules.receivesWhole();
    }
  }

  Shares(Disk disk, Window window) {
    this.disk = new LargeValues(disk);
    this.window = window;
    this.book = stored(IN_FORCE);
    this.empty = book.isEmpty();
    this.waiting = this.disk.get(NEXT) != null;
    this.digest = (waiting ? stored(NEXT) : book).digest();
  }

  /** Keeps rules for {@link #takeUpWaiting}, since they must not change within a transaction. */
  void give(String json) {
    digest = RuleBook.parse(json).digest();
    disk.replace(NEXT, json.getBytes(UTF_8));
    waiting = true;
  }

  boolean hasWaiting() {
    return waiting;
  }

  void takeUpWaiting() {
    disk.replace(IN_FORCE, disk.get(NEXT));
    disk.replace(NEXT, null);
    book = stored(IN_FORCE);
    empty = book.isEmpty();
    nodes.clear();
    waiting = false;
  }

  /** Takes a table as DDL has left it, so that its rules outlast a later rename. */
  void bind(RoutedTable table) {
    RuleBook next = empty ? book : book.alsoBoundTo(table.version);
    if (!next.equals(book)) {
      book = next;
      disk.replace(IN_FORCE, next.toJson().getBytes(UTF_8));
      nodes.clear();
    }
  }

  /** Of the rules that were last given. */
  String digest() {
    return digest;
  }

  boolean isEmpty() {
    return empty;
  }

  SpokeRules rulesOf(Member node) {
    return of(node).rules;
  }

  boolean receivesWhole(Member node) {
    return empty || node.isHub() || of(node).receivesWhole;
  }

  /** Whether a transaction goes out at all. */
  boolean sends(Member origin, @Nullable Tag userTag) {
    return userTag == null || rulesOf(origin).sentTags().contains(userTag);
  }

  /** Whether rules bear on this table of the hub's at a spoke. */
  boolean covers(Member node, RoutedTable table) {
    return !empty
        && !node.isHub()
        && of(node)
            .covered
            .computeIfAbsent(table.id, unused -> rulesOf(node).covers(table.version));
  }

  /** The same for a version that any node wrote. It may be from the time of other rules. */
  boolean coversOwn(Member node, RoutedTable own) {
    return of(node)
        .ownCovered
        .computeIfAbsent(own.id, unused -> rulesOf(node).coversOwn(own.version));
  }

  /** Throws {@link RuleException} if a rule does not fit the table. */
  Received received(Member node, RoutedTable table) {
    return of(node)
        .received
        .computeIfAbsent(
            table.id,
            unused ->
                once(
                    () -> {
                      ReceivedTable received = rulesOf(node).received(table.version);
                      return new Received(
                          received,
                          window.table(received.version()),
                          window.table(received.updatedVersion()));
                    }))
        .get();
  }

  /** Throws {@link RuleException} if a rule does not fit the table. */
  Sending sending(Member node, RoutedTable own) {
    return of(node)
        .sending
        .computeIfAbsent(
            own.id,
            unused ->
                once(
                    () -> {
                      SentTable sent = rulesOf(node).sent(own.version);
                      return new Sending(sent, window.table(sent.known()));
                    }))
        .get();
  }

  /** A failure is kept too, since compiling again for each row would be slow. */
  private static <T> Supplier<T> once(Supplier<T> making) {
    try {
      T made = making.get();
      return () -> made;
    } catch (RuleException e) {
      return () -> {
        throw e;
      };
    }
  }

  private OfNode of(Member node) {
    return nodes.computeIfAbsent(node, unused -> new OfNode(new SpokeRules(book, node.node)));
  }

  private RuleBook stored(byte[] key) {
    byte[] json = disk.get(key);
    return json == null ? RuleBook.EMPTY : RuleBook.parse(new String(json, UTF_8));
  }
}
