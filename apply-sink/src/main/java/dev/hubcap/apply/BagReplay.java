package dev.hubcap.apply;

import dev.hubcap.databases.Miss;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Nets a run of changes to a table with no key. An update removes one row and adds one. */
final class BagReplay {
  private final Map<Row, Integer> added = new LinkedHashMap<>();
  private final Map<Row, List<Incoming>> removed = new LinkedHashMap<>();

  BagReplay(List<Incoming> changes) {
    for (Incoming incoming : changes) {
      Row before = incoming.change().before();
      Row after = incoming.change().after();
      if (before != null && added.containsKey(before)) {
        added.compute(before, (row, copies) -> copies == 1 ? null : copies - 1);
      } else if (before != null) {
        removed.computeIfAbsent(before, unused -> new ArrayList<>(1)).add(incoming);
      }
      if (after != null) {
        added.merge(after, 1, Integer::sum);
      }
    }
  }

  /** Removes before it adds, since what it removes was there before the run. */
  List<Miss> writeTo(TableWriter.Bag table) {
    List<Miss> misses = new ArrayList<>();
    if (!removed.isEmpty()) {
      Map<Row, Integer> copies = new LinkedHashMap<>();
      removed.forEach((row, changes) -> copies.put(row, changes.size()));
      Map<Row, Integer> done = table.remove(copies);
      removed.forEach(
          (row, changes) ->
              changes.stream()
                  .skip(done.getOrDefault(row, 0))
                  .forEach(
                      incoming -> misses.add(incoming.miss(row, incoming.change().after(), null))));
    }
    table.add(
        added.entrySet().stream()
            .flatMap(entry -> Collections.nCopies(entry.getValue(), entry.getKey()).stream())
            .toList());
    return misses;
  }
}
