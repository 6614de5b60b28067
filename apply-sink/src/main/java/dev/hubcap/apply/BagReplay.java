package dev.hubcap.apply;

import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Nets a run of messages for a table with no key. An update removes one row and adds one. */
final class BagReplay {
  private final Map<Row, Integer> added = new LinkedHashMap<>();
  private final Map<Row, Integer> removed = new LinkedHashMap<>();

  BagReplay(List<Message> messages) {
    for (Message message : messages) {
      Row expected = message.expected();
      if (expected != null && added.containsKey(expected)) {
        added.compute(expected, (row, copies) -> copies == 1 ? null : copies - 1);
      } else if (expected != null) {
        removed.merge(expected, 1, Integer::sum);
      }
      if (message.next() != null) {
        added.merge(message.next(), 1, Integer::sum);
      }
    }
  }

  /**
   * Removes before it adds, since what it removes was there before the run. Returns a report for
   * each row that was not there to remove.
   */
  List<Change> writeTo(TableWriter.Bag bag, int table, long scn) {
    List<Change> misses = new ArrayList<>();
    if (!removed.isEmpty()) {
      Map<Row, Integer> done = bag.remove(removed);
      removed.forEach(
          (row, copies) ->
              misses.addAll(
                  Collections.nCopies(
                      copies - done.getOrDefault(row, 0),
                      new Change.RowReport(
                          Change.Reason.MISSED, table, Row.ofText(), null, row, scn))));
    }
    bag.add(
        added.entrySet().stream()
            .flatMap(entry -> Collections.nCopies(entry.getValue(), entry.getKey()).stream())
            .toList());
    return misses;
  }
}
