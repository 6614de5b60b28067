package dev.hubcap.cli.cleanup;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.Chunk;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The table versions, by id, of which no use has been seen yet. */
final class UnusedVersions {
  private final Map<Integer, TableVersion> left;

  UnusedVersions(Map<Integer, TableVersion> all) {
    left = new HashMap<>(all);
    noteLive(List.of(TableVersion.EVENTS));
  }

  boolean isEmpty() {
    return left.isEmpty();
  }

  boolean contains(int id) {
    return left.containsKey(id);
  }

  void noteLive(Collection<TableVersion> tables) {
    Set<TableVersion> live = new HashSet<>(tables);
    left.values().removeIf(live::contains);
  }

  void note(List<Change> changes) {
    changes.forEach(change -> Change.tablesOf(change).forEach(left::remove));
  }

  /**
   * Takes one topic's chunks in order, each with a number that is the same throughout its sending.
   */
  BiConsumer<Long, Chunk> topicReader() {
    Map<Long, ChangeReader> open = new HashMap<>();
    return (sending, chunk) -> {
      ChangeReader reader = chunk.index() == 0 ? new ChangeReader() : open.get(sending);
      // Otherwise retention took the transaction's start, and no reader can use the rest.
      if (reader != null) {
        note(reader.read(chunk));
        open.compute(sending, (key, old) -> chunk.last() ? null : reader);
      }
    };
  }
}
