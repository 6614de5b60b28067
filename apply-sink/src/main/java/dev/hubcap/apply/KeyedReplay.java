package dev.hubcap.apply;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Folds a run of messages for one keyed table. Each is replayed in memory on the row as it then
 * stands, and each row is written once. Taking the first expected and the last new value instead
 * would diverge.
 */
final class KeyedReplay {
  private final Map<Row, Fate> fates = new LinkedHashMap<>();

  private static final class Fate {
    final Message first;
    Message last;
    @Nullable Row found;
    @Nullable Row row;

    Fate(Message first) {
      this.first = first;
      this.last = first;
    }
  }

  /** Locks and reads the rows, and writes nothing. */
  KeyedReplay(TableWriter.Keyed table, RowKeys keys, List<Message> messages) {
    List<Fate> inOrder =
        messages.stream()
            .map(
                message ->
                    fates.computeIfAbsent(
                        keys.identity(message.key()), unused -> new Fate(message)))
            .toList();
    for (Row row : table.lock(fates.values().stream().map(fate -> fate.last.key()).toList())) {
      Fate fate = fates.get(keys.identity(keys.keyOf(row)));
      if (fate == null) {
        throw NodeException.refused(
            "A row's key equals an arriving one here, but not at the origin. Give the key the same type and collation on every node.");
      }
      fate.found = row;
      fate.row = row;
    }
    for (int index = 0; index < messages.size(); index++) {
      Fate fate = inOrder.get(index);
      fate.last = messages.get(index);
      fate.row = fate.last.appliedTo(fate.row);
    }
  }

  TableWriter.Writes writes() {
    TableWriter.Writes writes =
        new TableWriter.Writes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Fate fate : fates.values()) {
      if (fate.found == null && fate.row != null) {
        writes.inserts().add(fate.row);
      } else if (fate.found != null && fate.row == null) {
        writes.deletes().add(fate.found);
      } else if (fate.found != null && fate.row != null && !fate.found.equals(fate.row)) {
        writes.updates().add(new TableWriter.Update(fate.found, fate.row));
      }
    }
    return writes;
  }

  /** The rows that do not end as their last message says. */
  List<Change> misses(int table) {
    return fates.values().stream()
        .filter(fate -> !Objects.equals(fate.row, fate.last.next()))
        .<Change>map(
            fate ->
                new Change.RowReport(
                    Change.Reason.MISSED,
                    table,
                    fate.last.key(),
                    fate.row,
                    fate.last.next(),
                    fate.last.scn()))
        .toList();
  }

  /** Each row as it was before the run, and as its first message expected it. */
  List<Change> found(Change.Reason reason, int table, long scn) {
    return fates.values().stream()
        .<Change>map(
            fate ->
                new Change.RowReport(
                    reason, table, fate.last.key(), fate.found, fate.first.expected(), scn))
        .toList();
  }
}
