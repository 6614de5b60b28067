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
    changes.forEach(change -> tablesOf(change).forEach(left::remove));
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

  private static List<Integer> tablesOf(Change change) {
    if (change instanceof Change.RowChange row) {
      return List.of(row.table());
    } else if (change instanceof Change.Truncate truncate) {
      return truncate.tables();
    } else if (change instanceof Change.Ddl ddl) {
      return ddl.steps().stream().map(Change.DdlStep::table).toList();
    } else if (change instanceof Change.Correction correction) {
      return List.of(correction.table());
    } else if (change instanceof Change.RowReport report) {
      return List.of(report.table());
    } else if (change instanceof Change.Ask ask) {
      return List.of(ask.table());
    } else if (change instanceof Change.Conflict conflict) {
      return List.of(conflict.table());
    } else if (change instanceof Change.Marker || change instanceof Change.Copying) {
      return List.of();
    }
    throw new IllegalArgumentException("Clean-up does not know the tables of " + change.getClass());
  }
}
