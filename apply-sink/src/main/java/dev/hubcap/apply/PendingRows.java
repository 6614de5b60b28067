package dev.hubcap.apply;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Messages that wait to be written table by table. Foreign keys and triggers are off in apply's
 * session, so any order of tables would do. They go in the order in which the application was first
 * seen to write them, so that apply takes its locks as the application does.
 */
final class PendingRows {
  private static final Logger LOG = LoggerFactory.getLogger(PendingRows.class);
  private static final int BYTES_PER_VALUE = 32;

  private final ApplyTarget target;
  private final Map<TableName, Run> runs = new LinkedHashMap<>();
  private final Map<TableName, Integer> lockOrder = new HashMap<>();
  private long heapBytes;

  PendingRows(ApplyTarget target) {
    this.target = target;
  }

  /** Roughly what the waiting messages occupy. */
  long heapBytes() {
    return heapBytes;
  }

  void add(long scn, int table, TableVersion version, Change change) {
    Run run = runs.get(version.name());
    if (run == null || run.table() != table) {
      if (run != null) {
        flush();
      }
      run = new Run(table, version);
      runs.put(version.name(), run);
    }
    if (change instanceof Change.RowChange) {
      lockOrder.putIfAbsent(version.name(), lockOrder.size());
    }
    heapBytes += run.add(scn, change) + (version.columns().size() + 6L) * BYTES_PER_VALUE;
  }

  void flush() {
    List<Run> ordered =
        runs.values().stream()
            .sorted(
                Comparator.comparing(
                    run -> lockOrder.getOrDefault(run.version().name(), Integer.MAX_VALUE)))
            .toList();
    clear();
    for (Run run : ordered) {
      target
          .table(run.version())
          .ifPresentOrElse(
              writer -> write(run, writer),
              () ->
                  LOG.info(
                      "{} changes are moot, since table {} has been dropped on every node",
                      run.messages().size(),
                      run.version().name()));
    }
  }

  private void write(Run run, TableWriter writer) {
    List<Change> misses = run.writeTo(writer);
    // Nothing corrects a bag, so a delete must not pass the insert that it is for.
    if (run.version().isBag()
        && !misses.isEmpty()
        && target.errorQueue().holds(run.version().name())) {
      throw NodeException.refused(
          "It changes a row of %s that an earlier parked transaction may hold. Retry that one first."
              .formatted(run.version().name()));
    }
    target.report(misses);
  }

  void clear() {
    runs.clear();
    heapBytes = 0;
  }
}
