package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes to a table with a key: deletes, then updates, then inserts. */
final class KeyedWriter implements TableWriter.Keyed {
  private final Session session;
  private final TargetTable table;
  private final TableAccess access;
  private final RowText text;
  private final RowStatements statements;
  private final Runnable limitWaiting;
  private boolean hasLocked;

  /** Takes what shortens the time that the next statement may wait for rows. */
  KeyedWriter(Session session, TargetTable table, TableAccess access, Runnable limitWaiting) {
    this.limitWaiting = limitWaiting;
    this.session = session;
    this.table = table;
    this.access = access;
    this.text = new RowText(table);
    this.statements = new RowStatements(session, table, text, access);
  }

  @Override
  public List<Row> lock(Collection<Row> keys) {
    return lockRows(
        list ->
            new TableStatement(
                text.lock(list), keys, IntStream.range(0, table.lookup().size()).toArray()));
  }

  /** Only where the order of writes cannot matter, and none needs a second look. */
  @Override
  public List<Row> updateWhereAsExpected(List<Update> updates) {
    List<Row> written = new ArrayList<>();
    if (access.owner().isPresent()
        || !table.keyIsUnique()
        || table.orderMatters()
        || table.columns().stream().anyMatch(TargetTable.Column::retyped)) {
      return written;
    }
    byChangedColumns(updates)
        .forEach(
            (places, alike) -> {
              int[] changed = places.stream().toArray();
              if (!setsIdentity(changed)) {
                List<String[]> arrays =
                    new ArrayList<>(TableStatement.arraysOf(afters(alike), text.withKey(changed)));
                arrays.addAll(
                    TableStatement.arraysOf(alike.stream().map(Update::before).toList(), changed));
                written.addAll(
                    lockRows(
                        list -> new TableStatement(text.compareAndSet(changed, list), arrays)));
              }
            });
    return written;
  }

  @Override
  public void write(Writes writes) {
    List<RowStatements.Write> steps = deletion(writes.deletes());
    byChangedColumns(writes.updates())
        .forEach(
            (changed, alike) ->
                steps.add(update(changed.stream().toArray(), afters(alike), false)));
    statements.write(steps, writes.inserts());
  }

  @Override
  public void writeByReplacing(Writes writes) {
    List<RowStatements.Write> steps = deletion(writes.deletes());
    steps.add(update(table.allPlaces(), afters(writes.updates()), true));
    statements.write(steps, writes.inserts());
  }

  @Override
  public boolean insertIfAllNew(List<Row> rows) {
    return table.keyIsUnique()
        && table.absent().isEmpty()
        && attempt(() -> statements.write(List.of(), rows));
  }

  @Override
  public boolean mayRepeatOnTheWay(Writes writes) {
    return table.orderMatters() && writes.updates().size() > 1;
  }

  @Override
  public boolean attempt(Runnable writing) {
    session.execute("SAVEPOINT by_sets");
    try {
      writing.run();
      session.execute("RELEASE by_sets");
      return true;
    } catch (NodeException e) {
      if (!SqlStates.isDuplicate(e)) {
        throw e;
      }
      session.execute("ROLLBACK TO by_sets; RELEASE by_sets");
      return false;
    }
  }

  /** Takes a statement that returns the rows that it locks, by its select list. */
  private List<Row> lockRows(Function<String, TableStatement> statement) {
    if (hasLocked) {
      limitWaiting.run();
    }
    hasLocked = true;
    return access.read(access.owner().isPresent() ? text.texts() : text.outputs(), statement);
  }

  /** Only what changed is set, so that large values are not sent and stored again. */
  private static Map<BitSet, List<Update>> byChangedColumns(List<Update> updates) {
    return updates.stream()
        .collect(groupingBy(Update::changedPlaces, LinkedHashMap::new, toList()));
  }

  private static List<Row> afters(List<Update> updates) {
    return updates.stream().map(Update::after).toList();
  }

  private boolean setsIdentity(int[] changed) {
    return Arrays.stream(changed).anyMatch(place -> table.columns().get(place).alwaysIdentity());
  }

  private List<RowStatements.Write> deletion(List<Row> rows) {
    List<RowStatements.Write> steps = new ArrayList<>();
    if (!rows.isEmpty()) {
      steps.add(
          new RowStatements.Write(
              new TableStatement(text.delete(), rows, table.keyPlaces()), rows.size()));
    }
    return steps;
  }

  private RowStatements.Write update(int[] changed, List<Row> rows, boolean replacing) {
    statements.requireUnaltered(rows);

    return new RowStatements.Write(
        new TableStatement(
            (replacing || setsIdentity(changed)) ? text.replace(changed) : text.update(changed),
            rows,
            text.withKey(changed)),
        rows.size());
  }
}
