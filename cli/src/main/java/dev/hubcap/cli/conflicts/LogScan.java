package dev.hubcap.cli.conflicts;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Turns the conflict topic's records, given in order, into the entries that pass a filter. */
public final class LogScan {
  private final LogFilter filter;
  private final IntFunction<TableVersion> dictionary;
  private final Consumer<LogEntry> output;
  private final ChangeReader reader = new ChangeReader();
  private final Map<Integer, Boolean> wantedTables = new HashMap<>();
  private boolean begun;
  private long cutScn;
  private long listed;
  private boolean more;

  public LogScan(
      LogFilter filter, IntFunction<TableVersion> dictionary, Consumer<LogEntry> output) {
    this.filter = filter;
    this.dictionary = dictionary;
    this.output = output;
  }

  /** Returns false once an entry lies beyond the limit. */
  public boolean take(RoutedRecord record) {
    return record.chunks().stream().allMatch(this::take);
  }

  private boolean take(RoutedChunk routed) {
    begun |= routed.chunk().index() == 0;
    Instant time = Instant.EPOCH.plus(routed.chunk().commit().timeMicros(), ChronoUnit.MICROS);
    if (routed.scn() < filter.firstScn() || time.isBefore(filter.firstTime())) {
      return true;
    }
    if (!begun) {
      // The rest of a transaction may start in the middle of a change, and nothing shows that.
      cutScn = routed.scn();
      return true;
    }
    for (Change change : reader.read(routed.chunk())) {
      if (change instanceof Change.Conflict conflict && isWanted(conflict)) {
        if (listed == filter.limit()) {
          more = true;
          return false;
        }
        listed++;
        output.accept(
            new LogEntry(time, routed.scn(), dictionary.apply(conflict.table()), conflict));
      }
    }
    return true;
  }

  private boolean isWanted(Change.Conflict conflict) {
    return (filter.origin() == null || filter.origin().equals(conflict.origin()))
        && wantedTables.computeIfAbsent(
            conflict.table(), id -> filter.tables().matches(dictionary.apply(id).name()));
  }

  /** How many were listed, and what was left out. */
  public List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (cutScn != 0) {
      remarks.add(
          "Retention has removed the start of SCN %d, so its conflicts are left out."
              .formatted(cutScn));
    }
    remarks.add(
        "%s %s%s."
            .formatted(
                listed == 0 ? "No" : Long.toString(listed),
                listed == 1 ? "conflict" : "conflicts",
                more ? "; more follow beyond --limit" : ""));
    return remarks;
  }
}
