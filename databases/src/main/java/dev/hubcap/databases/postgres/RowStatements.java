package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.postgresql.copy.PGCopyOutputStream;

/** What both kinds of table need: rows as array parameters, and inserts by COPY. */
final class RowStatements {
  private final Session session;
  private final TargetTable table;
  private final RowText text;

  RowStatements(Session session, TargetTable table, RowText text) {
    this.session = session;
    this.table = table;
    this.text = text;
  }

  /** One array for each of the places. */
  static Object[] arrays(Collection<Row> rows, int[] places) {
    return Arrays.stream(places)
        .mapToObj(place -> rows.stream().map(row -> row.text(place)).toArray(String[]::new))
        .toArray();
  }

  void insert(List<Row> rows) {
    if (rows.isEmpty()) {
      return;
    }
    Row fills = fills();
    if (table.columns().isEmpty() && fills.size() == 0) {
      session.update(text.insertEmptyRows(), rows.size());
      return;
    }
    requireUnaltered(rows);
    try (OutputStream out =
        new BufferedOutputStream(new PGCopyOutputStream(session.copier().copyIn(text.copyIn())))) {
      for (Row row : rows) {
        CopyText.write(
            fills.size() == 0
                ? row
                : Row.build(
                    row.size() + fills.size(),
                    column ->
                        column < row.size() ? row.value(column) : fills.value(column - row.size())),
            out);
      }
    } catch (SQLException e) {
      throw session.failure(e);
    } catch (IOException e) {
      throw session.failure(
          e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getMessage(), e));
    }
  }

  /** The origin will give these rows the same when the column reaches it. */
  private Row fills() {
    for (TargetTable.Absent column : table.absent()) {
      if (column.fill() == null) {
        throw NodeException.refused(
            ("Rows for table %s were written before its column %s was added, and node %s would work out a value of its own."
                    + " Discard this transaction, and run hubcap verify --repair with its origin as --source.")
                .formatted(table.name(), column.name(), session.node()));
      }
    }
    return Row.ofText(table.absent().stream().map(TargetTable.Absent::fill).toArray(String[]::new));
  }

  /** Where the nodes disagree on a type, the database would round or pad without a word. */
  void requireUnaltered(List<Row> rows) {
    for (int place : table.allPlaces()) {
      TargetTable.Column column = table.columns().get(place);
      if (column.retyped()
          && session.holds(text.altersAny(column), arrays(rows, new int[] {place}))) {
        throw NodeException.refused(
            "Column %s of table %s at node %s has type %s, which would alter a value. Give it the origin's type there under hubcap.tag_transaction."
                .formatted(column.name(), table.name(), session.node(), column.type()));
      }
    }
  }
}
