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
  private final RowText text;
  private final RowStatements statements;

  KeyedWriter(Session session, TargetTable table) {
    this.session = session;
    this.table = table;
    this.text = new RowText(table);
    this.statements = new RowStatements(session, table, text);
  }

  @Override
  public List<Row> lock(Collection<Row> keys) {
    return session.query(
        text.lock(),
        row -> Row.build(table.columns().size(), column -> row.getBytes(column + 1)),
        RowStatements.arrays(keys, IntStream.range(0, table.lookup().size()).toArray()));
  }

  @Override
  public void write(Writes writes) {
    delete(writes.deletes());
    // Only what changed is set, so that large values are not sent and stored again.
    Map<BitSet, List<Row>> byChangedColumns = new LinkedHashMap<>();
    for (Update update : writes.updates()) {
      BitSet changed = new BitSet();
      for (int place = 0; place < table.columns().size(); place++) {
        changed.set(place, !update.before().sameAt(place, update.after()));
      }
      byChangedColumns.computeIfAbsent(changed, unused -> new ArrayList<>()).add(update.after());
    }
    byChangedColumns.forEach((changed, rows) -> update(changed.stream().toArray(), rows, false));
    statements.insert(writes.inserts());
  }

  @Override
  public void writeByReplacing(Writes writes) {
    delete(writes.deletes());
    update(table.allPlaces(), writes.updates().stream().map(Update::after).toList(), true);
    statements.insert(writes.inserts());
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

  private void delete(List<Row> rows) {
    if (!rows.isEmpty()) {
      expect(
          rows.size(),
          session.update(text.delete(), RowStatements.arrays(rows, table.keyPlaces())));
    }
  }

  private void update(int[] changed, List<Row> rows, boolean replacing) {
    statements.requireUnaltered(rows);
    boolean setsIdentity =
        Arrays.stream(changed).anyMatch(place -> table.columns().get(place).alwaysIdentity());
    expect(
        rows.size(),
        session.update(
            (replacing || setsIdentity) ? text.replace(changed) : text.update(changed),
            RowStatements.arrays(rows, text.withKey(changed))));
  }

  /** The rows are locked, so only a trigger or rule that is enabled for replicas can do this. */
  private void expect(int wanted, int written) {
    if (written != wanted) {
      throw NodeException.refused(
          "Table %s at node %s took %d of %d writes. Disable the ALWAYS or REPLICA trigger or rule that holds them back."
              .formatted(table.name(), session.node(), written, wanted));
    }
  }
}
