package dev.hubcap.databases.postgres;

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
import java.util.stream.IntStream;

/** Writes to a table with a key: deletes, then updates, then inserts. */
final class KeyedWriter implements TableWriter.Keyed {
  private final Session session;
  private final TargetTable table;
  private final TableAccess access;
  private final RowText text;
  private final RowStatements statements;

  KeyedWriter(Session session, TargetTable table, TableAccess access) {
    this.session = session;
    this.table = table;
    this.access = access;
    this.text = new RowText(table);
    this.statements = new RowStatements(session, table, text, access);
  }

  @Override
  public List<Row> lock(Collection<Row> keys) {
    return access.read(
        text.texts(),
        list ->
            new TableStatement(
                text.lock(list), keys, IntStream.range(0, table.lookup().size()).toArray()));
  }

  @Override
  public void write(Writes writes) {
    List<RowStatements.Write> steps = deletion(writes.deletes());
    // Only what changed is set, so that large values are not sent and stored again.
    Map<BitSet, List<Row>> byChangedColumns = new LinkedHashMap<>();
    for (Update update : writes.updates()) {
      BitSet changed = new BitSet();
      for (int place = 0; place < table.columns().size(); place++) {
        changed.set(place, !update.before().sameAt(place, update.after()));
      }
      byChangedColumns.computeIfAbsent(changed, unused -> new ArrayList<>()).add(update.after());
    }
    byChangedColumns.forEach(
        (changed, rows) -> steps.add(update(changed.stream().toArray(), rows, false)));
    statements.write(steps, writes.inserts());
  }

  @Override
  public void writeByReplacing(Writes writes) {
    List<RowStatements.Write> steps = deletion(writes.deletes());
    steps.add(
        update(table.allPlaces(), writes.updates().stream().map(Update::after).toList(), true));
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
    boolean setsIdentity =
        Arrays.stream(changed).anyMatch(place -> table.columns().get(place).alwaysIdentity());
    return new RowStatements.Write(
        new TableStatement(
            (replacing || setsIdentity) ? text.replace(changed) : text.update(changed),
            rows,
            text.withKey(changed)),
        rows.size());
  }
}
