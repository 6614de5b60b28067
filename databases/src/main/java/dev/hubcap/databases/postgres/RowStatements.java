package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * What both kinds of table need: writes that are counted, and inserts by COPY where that is safe.
 */
final class RowStatements {

  private final Session session;
  private final TargetTable table;
  private final RowText text;
  private final TableAccess access;

  /** A statement, and how many rows it must write. */
  record Write(TableStatement statement, int rows) {}

  RowStatements(Session session, TargetTable table, RowText text, TableAccess access) {
    this.session = session;
    this.table = table;
    this.text = text;
    this.access = access;
  }

  /** One array for each of the places. */
  static Object[] arrays(Collection<Row> rows, int[] places) {
    return TableStatement.arraysOf(rows, places).toArray();
  }

  /** Runs the statements, and then inserts the rows. */
  void write(List<Write> first, List<Row> inserts) {
    requireUnaltered(inserts);
    boolean copies = access.owner().isEmpty() && !table.columns().isEmpty();
    List<Write> writes = new ArrayList<>(first);
    if (!copies && !inserts.isEmpty()) {
      writes.add(
          new Write(
              new TableStatement(text.insert(fills(), inserts.size()), inserts, table.allPlaces()),
              inserts.size()));
    }
    List<Integer> written = access.write(writes.stream().map(Write::statement).toList());
    for (int index = 0; index < writes.size(); index++) {
      // The rows are locked, so only a trigger or rule that is enabled for replicas can do this.
      if (written.get(index) != writes.get(index).rows()) {
        throw NodeException.refused(
            "Table %s at node %s took %d of %d writes. Disable the ALWAYS or REPLICA trigger or rule that holds them back."
                .formatted(
                    table.name(), session.node(), written.get(index), writes.get(index).rows()));
      }
    }
    if (copies && !inserts.isEmpty()) {
      copy(inserts);
    }
  }

  /** Rows that lack a column never come this way, since its default is code. */
  private void copy(List<Row> rows) {
    try (OutputStream out = new PGCopyOutputStream(session.copier().copyIn(text.copyIn()))) {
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

  /** The origin will give these rows the same when the column reaches it. */
  private List<String> fills() {
    for (TargetTable.Absent column : table.absent()) {
      if (!column.known()) {
        throw NodeException.refused(
            ("Rows for table %s were written before its column %s was added, and node %s would work out a value of its own."
                    + " Discard this transaction, and run hubcap verify --repair with its origin as --source.")
                .formatted(table.name(), column.name(), session.node()));
      }
    }
    return table.absent().stream().map(column -> Sql.literal(column.fill())).toList();
  }

  /** Where the nodes disagree on a type, the database would round or pad without a word. */
  void requireUnaltered(List<Row> rows) {
    for (int place : table.allPlaces()) {
      TargetTable.Column column = table.columns().get(place);
      if (column.retyped()
          && !rows.isEmpty()
          && !access
              .read(
                  List.of("v"),
                  list -> new TableStatement(text.altered(list, column), rows, new int[] {place}))
              .isEmpty()) {
        throw NodeException.refused(
            "Column %s of table %s at node %s has type %s, which would alter a value. Give it the origin's type there under hubcap.tag_transaction."
                .formatted(column.name(), table.name(), session.node(), column.type()));
      }
    }
  }
}
