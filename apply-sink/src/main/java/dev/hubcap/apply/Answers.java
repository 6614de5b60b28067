package dev.hubcap.apply;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers the router's asks for whole rows, a table at a time. Only the hub gets them. */
final class Answers {
  private final ApplyTarget target;
  private final Dictionary dictionary;
  private final Map<TableVersion, Integer> registered = new HashMap<>();

  Answers(ApplyTarget target, Dictionary dictionary) {
    this.target = target;
    this.dictionary = dictionary;
  }

  /**
   * One report for each ask, in their order. The rows stay locked, so the hub's log has no change
   * to one between this look and the commit.
   *
   * @param discarding whether an operator has given up on what was refused. The router waits for an
   *     answer all the same
   */
  List<Change> to(List<Change.Ask> asks, long scn, boolean discarding) {
    Map<Integer, List<Change.Ask>> byTable = new LinkedHashMap<>();
    asks.forEach(ask -> byTable.computeIfAbsent(ask.table(), unused -> new ArrayList<>()).add(ask));
    Map<Integer, Iterator<Change>> answers = new HashMap<>();
    byTable.forEach(
        (table, some) -> answers.put(table, answer(table, some, scn, discarding).iterator()));
    return asks.stream().map(ask -> requireNonNull(answers.get(ask.table())).next()).toList();
  }

  private List<Change> answer(int table, List<Change.Ask> asks, long scn, boolean discarding) {
    TableVersion asked = dictionary.version(table);
    TableVersion own = ownVersion(asked, discarding).orElse(null);
    if (own == null) {
      return asks.stream().map(ask -> report(table, ask, null, null, scn)).toList();
    }
    RowKeys keys = new RowKeys(own);
    Map<Row, Row> found = new HashMap<>();
    if (!own.isBag()) {
      ((TableWriter.Keyed) target.table(own).orElseThrow())
          .lock(asks.stream().map(Change.Ask::key).distinct().toList())
          .forEach(row -> found.put(keys.identity(keys.keyOf(row)), row));
    }
    int wanting = (int) asks.stream().filter(Change.Ask::defaults).count();
    Iterator<Row> defaults =
        (wanting == 0 || discarding
                ? Collections.nCopies(wanting, Row.ofText(new String[own.columns().size()]))
                : target.defaults(own, asked, wanting))
            .iterator();
    int ownId = own.equals(asked) ? table : registered.computeIfAbsent(own, dictionary::register);
    List<Change> answers = new ArrayList<>();
    for (Change.Ask ask : asks) {
      answers.add(
          report(
              ownId,
              ask,
              found.get(keys.identity(ask.key())),
              ask.defaults() ? defaults.next() : null,
              scn));
    }
    return answers;
  }

  /** It has the ask's key, which is the table's own unless that has just been changed. */
  private Optional<TableVersion> ownVersion(TableVersion asked, boolean discarding) {
    try {
      return target
          .ownVersion(asked)
          .map(own -> new TableVersion(own.id(), own.name(), own.columns(), keyIn(own, asked)));
    } catch (NodeException e) {
      // A failure that the database raised has ended the transaction, and cannot be passed over.
      if (!discarding || e.getCause() != null) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static List<String> keyIn(TableVersion own, TableVersion asked) {
    int[] places = own.placesOf(asked);
    List<String> key = new ArrayList<>();
    for (int place : asked.keyPlaces()) {
      if (places[place] < 0) {
        throw NodeException.refused(
            "The router asks for rows of table %s by the column %s, which the hub no longer has."
                .formatted(own.name(), asked.columns().get(place).name()));
      }
      key.add(own.columns().get(places[place]).name());
    }
    return key;
  }

  private static Change report(
      int table, Change.Ask ask, @Nullable Row found, @Nullable Row wanted, long scn) {
    return new Change.RowReport(Change.Reason.ANSWER, table, ask.key(), found, wanted, scn);
  }
}
