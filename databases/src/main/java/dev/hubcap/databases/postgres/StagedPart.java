package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableView;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.copy.CopyIn;

/** A range of the pages of a hub's table, which is copied in one transaction. */
record StagedPart(Stage stage, long firstPage, long endPage) {
  private static final int BUFFER_BYTES = 64 * 1024;

  // Beyond half their circle, transaction ids no longer tell which is newer.
  private static final String UNCHANGED =
      """
      count(*) = ? AND count(*) FILTER (WHERE age(xmin) BETWEEN 0 AND age(?::xid8::xid)) = 0
        AND pg_snapshot_xmax(pg_current_snapshot())::text::numeric - ?::numeric BETWEEN 0 AND 2e9 FROM
      """;

  /**
   * A part that an earlier snapshot put in the stage.
   *
   * @param hubXmin every transaction before this one had ended by that snapshot
   * @param loadedBy the spoke's transaction, by which the part's rows are found
   */
  record Earlier(StagedPart part, long hubRows, String hubXmin, long stagedRows, String loadedBy) {

    /** If no row is newer than the old snapshot, and none has gone, both snapshots see the same. */
    boolean isUnchanged(Session hub) {
      return hub.holds(UNCHANGED + part.source(), hubRows, hubXmin, hubXmin);
    }

    void discard(Session spoke) {
      Stage stage = part.stage();
      if (spoke.update("DELETE FROM " + stage.sqlName() + " WHERE xmin = ?::xid", loadedBy)
          != stagedRows) {
        spoke.rollback();
        spoke.update(
            "UPDATE hubcap.staged_part SET staged_rows = -1 WHERE stage = ?", stage.name());
        spoke.commit();
        throw NodeException.refused(
            "Node %s: what an earlier copy left of table %s has been altered. Run the command again, and it is copied anew."
                .formatted(spoke.node(), stage.hubTable().tableName()));
      }
      spoke.update(
          "DELETE FROM hubcap.staged_part WHERE stage = ? AND first_page = ?",
          stage.name(),
          part.firstPage());
    }
  }

  static List<Earlier> earlier(Session spoke, Stage stage) {
    return spoke.query(
        "SELECT first_page, end_page, hub_rows, hub_xmin::text, staged_rows, xmin::text FROM hubcap.staged_part WHERE stage = ? ORDER BY 1",
        row ->
            new Earlier(
                new StagedPart(stage, row.getLong(1), row.getLong(2)),
                row.getLong(3),
                row.getString(4),
                row.getLong(5),
                row.getString(6)),
        stage.name());
  }

  long bytes() {
    return Math.max(1, stage.bytes() / Math.max(1, stage.pages())) * (endPage - firstPage);
  }

  /** Returns how many rows it staged. The caller commits. */
  long load(Session hub, Session spoke) {
    long read;
    long staged;
    try {
      CopyIn in = spoke.copier().copyIn("COPY " + stage.sqlName() + " FROM STDIN");
      ByteArrayOutputStream buffer = new ByteArrayOutputStream(2 * BUFFER_BYTES);
      read =
          CopyText.read(
              hub,
              "COPY (SELECT %s FROM %s) TO STDOUT"
                  .formatted(Sql.names(stage.copy().source().columnNames()), source()),
              line -> {
                write(line, buffer);
                if (buffer.size() >= BUFFER_BYTES) {
                  flush(buffer, in, spoke);
                }
              });
      flush(buffer, in, spoke);
      staged = in.endCopy();
    } catch (SQLException e) {
      throw spoke.failure(e);
    }
    spoke.update(
        "INSERT INTO hubcap.staged_part VALUES (?::name, ?, ?, ?, ?::xid8, ?)",
        stage.name(),
        firstPage,
        endPage,
        read,
        hub.texts("SELECT pg_snapshot_xmin(pg_current_snapshot())::text").get(0),
        staged);
    return staged;
  }

  private void write(byte[] line, ByteArrayOutputStream buffer) {
    TableView view = stage.copy().view();
    if (view == null) {
      buffer.writeBytes(line);
      return;
    }
    Row row = CopyText.parse(line, stage.copy().source().columns().size());
    Row shown = view.show(row);
    if (shown == null) {
      return;
    }
    byte[] mayDiffer = {(byte) (view.mayDiffer(row) ? 't' : 'f')};
    try {
      CopyText.write(
          Row.build(
              shown.size() + 1, place -> place < shown.size() ? shown.value(place) : mayDiffer),
          buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void flush(ByteArrayOutputStream buffer, CopyIn in, Session spoke) {
    try {
      in.writeToCopy(buffer.toByteArray(), 0, buffer.size());
      buffer.reset();
    } catch (SQLException e) {
      throw spoke.failure(e);
    }
  }

  private String source() {
    return "ONLY %s WHERE ctid >= '(%s,0)' AND ctid < '(%s,0)'"
        .formatted(stage.hubTable().sqlName(), firstPage, endPage);
  }
}
