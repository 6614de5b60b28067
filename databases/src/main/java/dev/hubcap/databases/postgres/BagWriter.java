package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.Row;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes to a table with no key. Rows are found by the exact text of all their columns. */
final class BagWriter implements TableWriter.Bag {
  private final Session session;
  private final TargetTable table;
  private final RowText text;
  private final RowStatements statements;

  BagWriter(Session session, TargetTable table) {
    this.session = session;
    this.table = table;
    this.text = new RowText(table);
    this.statements = new RowStatements(session, table, text);
  }

  @Override
  public Map<Row, Integer> remove(Map<Row, Integer> copies) {
    List<Row> rows = List.copyOf(copies.keySet());
    Object[] parameters =
        Arrays.copyOf(RowStatements.arrays(rows, table.allPlaces()), table.columns().size() + 1);
    parameters[parameters.length - 1] =
        rows.stream().mapToInt(row -> requireNonNull(copies.get(row))).toArray();
    Map<Row, Integer> removed = new HashMap<>();
    for (int ordinal : session.query(text.removeCopies(), row -> row.getInt(1), parameters)) {
      removed.merge(rows.get(ordinal - 1), 1, Integer::sum);
    }
    return removed;
  }

  @Override
  public void add(List<Row> rows) {
    statements.insert(rows);
  }
}
