package dev.hubcap.feeds;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.postgres.TableFate;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which feed gets a change. Each feed remembers its last one, so any stretch of the journal
 * may be read again and nothing is published twice. See PublishingTest.
 */
final class Publisher {
  private final Topics names;
  private final FeedOptions options;
  private final Ledger ledger;
  private final FeedTopics topics;
  private final SchemaRegistry registry;
  private final Dictionary dictionary;
  private final Clock clock;
  private final Map<Naming, Target> targets = new HashMap<>();
  private List<FeedRecord> records = new ArrayList<>();
  private long recordBytes;

  private record Naming(int version, List<TablePast.Rename> renames) {}

  private static final class Target {
    final FedTable table;
    final boolean selected;
    @Nullable Envelopes envelopes;

    Target(FedTable table, boolean selected) {
      this.table = table;
      this.selected = selected;
    }
  }

  Publisher(
      Topics names,
      FeedOptions options,
      Ledger ledger,
      FeedTopics topics,
      SchemaRegistry registry,
      Clock clock) {
    this.names = names;
    this.options = options;
    this.ledger = ledger;
    this.topics = topics;
    this.registry = registry;
    this.dictionary = new Dictionary(registry, names.deployment());
    this.clock = clock;
  }

  /** Has each feed whose topic was deleted begin afresh. Returns whether there is one. */
  boolean renewDeletedTopics() {
    boolean renewed = false;
    for (Feed feed : ledger.feeds()) {
      if (options.selects().test(feed.table())
          && !topics.ensure(feed.topic()).equals(Optional.of(feed.topicId()))) {
        ledger.put(begin(feed.table()));
        renewed = true;
      }
    }
    return renewed;
  }

  void write(Change.RowChange row, Source source) {
    publish(row.table(), source, envelopes -> envelopes.ofWrite(row.before(), row.after(), source));
  }

  void repair(Change.Correction repair, Source source) {
    publish(
        repair.table(),
        source,
        envelopes -> envelopes.ofRepair(repair.key(), repair.agreed(), source));
  }

  void truncate(int version, Source source) {
    publish(version, source, envelopes -> envelopes.ofTruncation(source));
  }

  /** Remembers only what concerns a feed. A wider selection reads the journal again anyway. */
  void alter(int version, TableFate fate, Source source) {
    if (fate instanceof TableFate.Emptied) {
      truncate(version, source);
    } else if (fate instanceof TableFate.Dropped && target(version, source.mark()).selected) {
      truncate(version, source);
      ledger.put(past(version).turned(source.mark(), true));
    } else if (fate instanceof TableFate.Created && past(version).isGoneAt(source.mark())) {
      ledger.put(past(version).turned(source.mark(), false));
    } else if (fate instanceof TableFate.Renamed renamed
        && (target(version, source.mark()).selected || options.selects().test(renamed.from()))) {
      ledger.put(past(version).renamed(source.mark(), renamed));
    }
  }

  /** The size of what {@link #takeRecords} would give. */
  long recordBytes() {
    return recordBytes;
  }

  /** They must commit together with the ledger's changes. */
  List<FeedRecord> takeRecords() {
    List<FeedRecord> taken = records;
    records = new ArrayList<>();
    recordBytes = 0;
    return taken;
  }

  private void publish(int version, Source source, Function<Envelopes, List<FeedRecord>> encoding) {
    Mark mark = source.mark();
    Target target = target(version, mark);
    // Nodes pass over a dropped table's late rows too, and a new table may have its name by now.
    if (!target.selected || mark.scn() <= options.skipThrough() || past(version).isGoneAt(mark)) {
      return;
    }
    Feed known = ledger.feed(target.table.name());
    Feed feed = known == null ? begin(target.table.name()) : known;
    if (feed.heldAt() != null || !mark.isAfter(feed.last())) {
      return;
    }
    if (target.envelopes == null) {
      target.envelopes =
          new Envelopes(names.deployment(), target.table, feed.topic(), registry, clock);
    }
    try {
      List<FeedRecord> encoded = encoding.apply(target.envelopes);
      encoded.forEach(this::requireFit);
      records.addAll(encoded);
      recordBytes += encoded.stream().mapToLong(FeedRecord::byteCount).sum();
      ledger.put(feed.published(mark));
    } catch (FeedStoppedException e) {
      ledger.put(feed.held(requireNonNull(ledger.reading()).cursor(), e.getMessage()));
    }
  }

  private void requireFit(FeedRecord record) {
    if (record.byteCount() > options.maxRecordBytes()) {
      long scn = record.source().mark().scn();
      throw new FeedStoppedException(
          ("A change at SCN %d takes %d bytes. Raise feeds.max-record-bytes, or give up the rest of"
                  + " its transaction by setting feeds.skip-through to %d. Then restart hubcap run.")
              .formatted(scn, record.byteCount(), scn));
    }
  }

  private TablePast past(int version) {
    return ledger.past(dictionary.version(version).id());
  }

  private Target target(int version, Mark mark) {
    return targets.computeIfAbsent(
        new Naming(version, past(version).renamesBefore(mark)),
        naming -> {
          FedTable table = FedTable.of(dictionary.version(version), naming.renames());
          return new Target(
              table,
              !table.name().equals(TableVersion.EVENTS.name())
                  && options.selects().test(table.name()));
        });
  }

  private Feed begin(TableName table) {
    for (String topic : List.of(Names.topic(names, table), Names.spareTopic(names, table))) {
      Optional<String> id = topics.ensure(topic);
      if (id.isPresent()) {
        return new Feed(table, topic, id.get());
      }
    }
    throw new FeedStoppedException(
        "Kafka refuses the topic name %s. Name table %s in feeds.exclude, and restart hubcap run."
            .formatted(Names.topic(names, table), table));
  }
}
