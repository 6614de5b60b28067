package dev.hubcap.miner.report;

import static java.util.Objects.requireNonNull;

import dev.hubcap.miner.MinedChange;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sums up changes. Its memory grows with the tables, users and hours, and not with the changes. */
public final class Summary {
  private static final long BUSY_ROWS_BYTES = 16L * 1024 * 1024;

  final Tally total = new Tally();
  final Map<String, Tally> operations = new HashMap<>();
  final Map<String, Tally> origins = new HashMap<>();
  final Map<@Nullable String, Tally> users = new HashMap<>();
  final BusyRows rows = new BusyRows(BUSY_ROWS_BYTES);
  final Timeline timeline;
  final ZoneId zone;
  long transactions;

  private final Map<String, Tally> tablesById = new HashMap<>();
  private final Map<String, TableName> lastNames = new HashMap<>();
  private final Map<Integer, RowKeys> keys = new HashMap<>();
  private long scn;

  /** Hours are those of the zone. */
  public Summary(ZoneId zone) {
    this.zone = zone;
    this.timeline = new Timeline(zone);
  }

  public void add(MinedChange change) {
    transactions += change.scn() == scn ? 0 : 1;
    scn = change.scn();
    change.byTable().forEach(this::count);
  }

  private void count(MinedChange change) {
    long bytes = change.byteCount();
    TableVersion table = change.table();
    total.add(1, bytes);
    tablesById.computeIfAbsent(table.id(), unused -> new Tally()).add(1, bytes);
    lastNames.put(table.id(), table.name());
    operations.computeIfAbsent(change.operation().name(), unused -> new Tally()).add(1, bytes);
    origins.computeIfAbsent(change.transaction().origin(), unused -> new Tally()).add(1, bytes);
    users.computeIfAbsent(change.user(), unused -> new Tally()).add(1, bytes);
    timeline.add(change.transaction().commit().timeMicros(), bytes);
    if (change.change() instanceof Change.RowChange row && !table.isBag()) {
      RowKeys ofTable = keys.computeIfAbsent(row.table(), unused -> new RowKeys(table));
      Row key = ofTable.keyOf(requireNonNull(row.before() == null ? row.after() : row.before()));
      rows.add(table, key, ofTable.identity(key), bytes);
    }
  }

  /** A renamed table counts once, under its last name. */
  Map<String, Tally> tables() {
    Map<String, Tally> byName = new HashMap<>();
    tablesById.forEach(
        (id, tally) ->
            byName
                .computeIfAbsent(lastName(id), unused -> new Tally())
                .add(tally.changes, tally.bytes));
    return byName;
  }

  String lastName(String tableId) {
    return String.valueOf(lastNames.get(tableId));
  }
}
