package dev.hubcap.apply;

import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.BagBalance;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Nets a run of messages for a table with no key. */
final class BagReplay {
  private final BagBalance balance = new BagBalance();

  BagReplay(List<Message> messages) {
    messages.forEach(message -> balance.add(message.expected(), message.next()));
  }

  /**
   * Removes before it adds, since what it removes was there before the run. Returns a report for
   * each row that was not there to remove.
   */
  List<Change> writeTo(TableWriter.Bag bag, int table, long scn) {
    List<Change> misses = new ArrayList<>();
    Map<Row, Integer> removed = balance.removals();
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
    bag.add(balance.additions());
    return misses;
  }
}
