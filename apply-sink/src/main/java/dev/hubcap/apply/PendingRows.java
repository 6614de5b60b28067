package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.Miss;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Row changes that wait to be written table by table. The order between tables does not matter,
 * since foreign keys and triggers are off in apply's session.
 */
final class PendingRows {
  private static final Logger LOG = LoggerFactory.getLogger(PendingRows.class);
  private static final int BYTES_PER_VALUE = 32;

  private final ApplyTarget target;
  private final Map<TableName, Run> runs = new LinkedHashMap<>();
  private long heapBytes;

  private record Run(TableVersion version, List<Incoming> changes) {}

  PendingRows(ApplyTarget target) {
    this.target = target;
  }

  /** Roughly what the waiting changes occupy. */
  long heapBytes() {
    return heapBytes;
  }

  void add(TableVersion version, Incoming incoming) {
    Run run = runs.get(version.name());
    if (run != null && run.changes().get(0).change().table() != incoming.change().table()) {
      flush();
    }
    runs.computeIfAbsent(version.name(), unused -> new Run(version, new ArrayList<>()))
        .changes()
        .add(incoming);
    heapBytes +=
        Stream.of(incoming.change().before(), incoming.change().after())
                .filter(Objects::nonNull)
                .mapToLong(Row::byteCount)
                .sum()
            + (version.columns().size() + 4L) * BYTES_PER_VALUE;
  }

  void flush() {
    runs.values().forEach(this::write);
    runs.clear();
    heapBytes = 0;
  }

  private void write(Run run) {
    Optional<TableWriter> table = target.table(run.version());
    if (table.isEmpty()) {
      LOG.info(
          "{} changes are moot, since table {} has been dropped on every node",
          run.changes().size(),
          run.version().name());
      return;
    }
    List<Miss> misses =
        table.get() instanceof TableWriter.Keyed keyed
            ? writeKeyed(keyed, run.changes())
            : new BagReplay(run.changes()).writeTo((TableWriter.Bag) table.get());
    target.recordMisses(run.version(), misses);
  }

  /** Where a set will not go in, halves do, down to single changes in the origin's order. */
  private static List<Miss> writeKeyed(TableWriter.Keyed table, List<Incoming> changes) {
    int[] key = table.key();
    KeyedReplay replay = new KeyedReplay(key, table.lock(KeyedReplay.keys(key, changes)), changes);
    if (changes.size() == 1) {
      table.write(replay.writes());
    } else if (!table.tryWrite(replay.writes())) {
      List<Miss> misses =
          new ArrayList<>(writeKeyed(table, changes.subList(0, changes.size() / 2)));
      misses.addAll(writeKeyed(table, changes.subList(changes.size() / 2, changes.size())));
      return misses;
    }
    return replay.misses();
  }
}
