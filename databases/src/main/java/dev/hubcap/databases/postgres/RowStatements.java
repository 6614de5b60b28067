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
    if (table.columns().isEmpty()) {
      session.update(text.insertEmptyRows(), rows.size());
      return;
    }
    requireUnaltered(rows);
    try (OutputStream out =
        new BufferedOutputStream(new PGCopyOutputStream(session.copier().copyIn(text.copyIn())))) {
      for (Row row : rows) {
        CopyText.write(row, out);
      }
    } catch (SQLException e) {
      throw session.failure(e);
    } catch (IOException e) {
      throw session.failure(
          e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getMessage(), e));
    }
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
