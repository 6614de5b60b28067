package dev.hubcap.feeds;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.schemas.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that the feeds remember, as entries for a compacted topic. Changed entries commit with the
 * records that they count, which makes publishing exactly-once.
 */
final class Ledger {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<TableName, Feed> feeds = new LinkedHashMap<>();
  private final Map<String, TablePast> pasts = new HashMap<>();
  private final Set<TableName> changedFeeds = new HashSet<>();
  private final Map<String, Object> changed = new LinkedHashMap<>();
  private @Nullable Reading reading;

  /** Every selected feed that is not held has come as far as the cursor. */
  record Reading(Cursor cursor, String selection) {}

  void restore(String key, String value) {
    try {
      JsonNode entry = JSON.readTree(value);
      if (entry.path("format").asInt() != FORMAT) {
        throw unreadable(key);
      }
      JsonNode state = entry.path("state");
      if (key.equals("reading")) {
        reading = JSON.treeToValue(state, Reading.class);
      } else if (key.startsWith("feed ")) {
        Feed feed = JSON.treeToValue(state, Feed.class);
        feeds.put(feed.table(), feed);
      } else {
        TablePast past = JSON.treeToValue(state, TablePast.class);
        pasts.put(past.id(), past);
      }
    } catch (JsonProcessingException e) {
      throw unreadable(key);
    }
  }

  private static FeedStoppedException unreadable(String key) {
    return new FeedStoppedException(
        "This release cannot read the feeds' entry \"%s\". If a newer release wrote it, upgrade Hubcap."
            .formatted(key));
  }

  /** Null until the feeds have begun. */
  @Nullable Reading reading() {
    return reading;
  }

  @Nullable Feed feed(TableName table) {
    return feeds.get(table);
  }

  List<Feed> feeds() {
    return List.copyOf(feeds.values());
  }

  TablePast past(String tableId) {
    TablePast past = pasts.get(tableId);
    return past == null ? new TablePast(tableId) : past;
  }

  void put(Reading next) {
    if (!next.equals(reading)) {
      reading = next;
      changed.put("reading", next);
    }
  }

  void put(Feed feed) {
    feeds.put(feed.table(), feed);
    changedFeeds.add(feed.table());
  }

  void put(TablePast past) {
    if (!past.equals(pasts.put(past.id(), past))) {
      changed.put("table " + past.id(), past);
    }
  }

  /** The entries that have changed since the last call. */
  Map<String, String> takeChanges() {
    changedFeeds.forEach(
        table ->
            changed.put("feed " + Names.escaped(table), Objects.requireNonNull(feeds.get(table))));
    Map<String, String> entries = new LinkedHashMap<>();
    changed.forEach(
        (key, state) ->
            entries.put(
                key,
                JSON.createObjectNode()
                    .put("format", FORMAT)
                    .set("state", JSON.valueToTree(state))
                    .toString()));
    changed.clear();
    changedFeeds.clear();
    return entries;
  }
}
