package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.TableName;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.postgresql.copy.CopyOut;

/** One consistent view of the hub's replicated tables, while the hub goes on taking writes. */
final class HubSnapshot implements AutoCloseable {
  private static final int ATTEMPTS = 20;

  private final Session session;
  private final List<TableDescription> tables;
  private final InstantiationPoint point;

  private HubSnapshot(Session session) {
    this.session = session;
    this.tables =
        session.query(
            "SELECT hubcap.describe(relid) FROM hubcap.replicated ORDER BY hubcap.depth(relid), relid",
            row -> Json.read(row.getString(1), TableDescription.class));
    this.point =
        session
            .first(
                "SELECT scn, pg_current_wal_insert_lsn() - '0/0', pg_current_snapshot()::text FROM hubcap.progress WHERE stream = 0",
                row -> new InstantiationPoint(row.getLong(1), row.getLong(2), row.getString(3)))
            .orElseThrow();
  }

  /** Locks first: to an older snapshot, a table that was truncated or rewritten looks empty. */
  static HubSnapshot take(NodeAddress hub) {
    Session session = Session.open(hub, "copy");
    try {
      session.execute("SET default_transaction_isolation = 'repeatable read'");
      session.useTransactions();
      for (int attempt = 1; ; attempt++) {
        try {
          lockAll(session);
          return new HubSnapshot(session);
        } catch (NodeException e) {
          // A table may have come or gone between listing and locking.
          if (attempt == ATTEMPTS || e.kind() == NodeException.Kind.UNAVAILABLE) {
            throw e;
          }
          session.rollback();
        }
      }
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private static void lockAll(Session session) {
    Catalog catalog = new Catalog(session);
    Map<TableName, Long> listed = catalog.replicatedTables();
    session.commit();
    if (!listed.isEmpty()) {
      session.execute(
          listed.keySet().stream()
              .map(Sql::name)
              .collect(joining(", ONLY ", "LOCK ONLY ", " IN ACCESS SHARE MODE")));
    }
    if (!listed.equals(catalog.replicatedTables())) {
      throw NodeException.refused(
          "Tables keep being made or dropped on the hub. Run hubcap init again when that has stopped.");
    }
  }

  Session session() {
    return session;
  }

  /** Parents come before their children. */
  List<TableDescription> tables() {
    return tables;
  }

  InstantiationPoint point() {
    return point;
  }

  long rowCount(TableDescription table) {
    return session.number("SELECT count(*) FROM ONLY " + table.sqlName());
  }

  /** Hands over each row in COPY's text format. */
  void copyOut(TableDescription table, Consumer<byte[]> rows) {
    try {
      CopyOut copy =
          session
              .copier()
              .copyOut(
                  "COPY (SELECT %s FROM ONLY %s) TO STDOUT"
                      .formatted(Sql.names(table.storedColumns()), table.sqlName()));
      for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
        rows.accept(row);
      }
    } catch (SQLException e) {
      throw session.failure(e);
    }
  }

  /** The strided sequences that no column owns. */
  List<TableDescription> plainSequences() {
    return session.query(
        "SELECT hubcap.describe_sequence(seqid) FROM hubcap.sequence WHERE seqid NOT IN (SELECT seqid FROM hubcap.sequence_column WHERE owned)",
        row -> Json.read(row.getString(1), TableDescription.class));
  }

  /** The first value that the sequence has not given by now, which is later than the snapshot. */
  BigDecimal nextFree(String sequence) {
    return session
        .first(
            "SELECT next_free FROM hubcap.sequence_state(to_regclass(?))",
            row -> row.getBigDecimal(1),
            sequence)
        .orElseThrow();
  }

  @Override
  public void close() {
    session.close();
  }
}
