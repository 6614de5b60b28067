package dev.hubcap.databases.postgres;

import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import dev.hubcap.schemas.records.Commit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.postgresql.util.ServerErrorMessage;

/** The tables {@code hubcap.parked} and {@code hubcap.parked_part}, from apply's session. */
final class PostgresErrorQueue implements ErrorQueue {
  private static final int MOST_DETAILS = 6;

  private static final String INDEX =
      """
      SELECT ARRAY(SELECT pg_get_indexdef(indexrelid, k, false) FROM generate_series(1, indnkeyatts) k) AS expressions,
        coalesce(pg_get_expr(indpred, indrelid), 'true') AS predicate
      FROM pg_index WHERE indisunique AND indexrelid =
      """
          + Catalog.OID_BY_NAME;

  private final Session session;

  PostgresErrorQueue(Session session) {
    this.session = session;
  }

  @Override
  public void park(long scn, String origin, Commit commit, NodeException refusal) {
    session.update(
        "INSERT INTO hubcap.parked (scn, origin, committed_at, message, details) VALUES (?, ?, 'epoch'::timestamptz + ? * interval '1 microsecond', ?, ?)",
        scn,
        origin,
        commit.timeMicros(),
        refusal.getMessage(),
        details(refusal));
  }

  @Override
  public void append(long scn, List<Change> changes, Set<TableName> tables) {
    session.update(
        "INSERT INTO hubcap.parked_part SELECT ?, coalesce(max(part) + 1, 0), ? FROM hubcap.parked_part WHERE scn = ?",
        scn,
        ChangeBytes.encode(changes),
        scn);
    session.update(
        "UPDATE hubcap.parked SET row_count = row_count + ?, tables = ARRAY(SELECT DISTINCT unnest(tables || ?::text[]) ORDER BY 1) WHERE scn = ?",
        changes.size(),
        tables.stream().map(TableName::toString).toArray(String[]::new),
        scn);
  }

  @Override
  public void explain(long scn, NodeException refusal, TableVersion table, List<Row> arriving) {
    ServerErrorMessage error = SqlStates.serverError(refusal).orElse(null);
    if (error == null
        || !SqlStates.isDuplicate(refusal)
        || !table
            .name()
            .equals(
                new TableName(
                    String.valueOf(error.getSchema()), String.valueOf(error.getTable())))) {
      return;
    }
    session.execute("SAVEPOINT explaining");
    try {
      List<String> clashes = clashes(table, String.valueOf(error.getConstraint()), arriving);
      session.update(
          "UPDATE hubcap.parked SET details = (details || ?::text[])[1:?] WHERE scn = ?",
          clashes.toArray(String[]::new),
          MOST_DETAILS,
          scn);
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.REFUSED) {
        throw e;
      }
      // An index on a generated column, say. The server's own detail still names the value.
      session.execute("ROLLBACK TO explaining");
    }
    session.execute("RELEASE explaining");
  }

  private List<String> clashes(TableVersion version, String index, List<Row> arriving) {
    TargetTable table = TargetTable.read(session, version);
    // The driver takes a question mark in an expression for a parameter, unless it is doubled.
    UnaryOperator<String> escaped =
        sql -> sql.replaceAll("\\?(?=(?:[^'\"]|'[^']*'|\"[^\"]*\")*+$)", "??");
    return session
        .first(
            INDEX,
            row ->
                new RowText(table)
                    .clashes(
                        Session.strings(row, "expressions").stream().map(escaped).toList(),
                        escaped.apply(row.getString("predicate"))),
            version.name().schema(),
            index)
        .map(
            sql ->
                session.query(
                    sql,
                    row ->
                        "The arriving row %s clashes with the row %s, which is here."
                            .formatted(row.getString(1), row.getString(2)),
                    RowStatements.arrays(arriving, table.allPlaces())))
        .orElse(List.of());
  }

  @Override
  public boolean holds(TableName table) {
    return session.holds(
        "EXISTS (SELECT FROM hubcap.parked WHERE ? = ANY (tables) AND ? <> ALL (superseded))",
        table.toString(),
        table.toString());
  }

  @Override
  public void supersede(TableName table) {
    session.update(
        "UPDATE hubcap.parked SET superseded = array_append(superseded, ?::text) WHERE ? = ANY (tables)",
        table.toString(),
        table.toString());
  }

  @Override
  public boolean isSuperseded(long scn, TableName table) {
    return session.holds(
        "EXISTS (SELECT FROM hubcap.parked WHERE scn = ? AND ? = ANY (superseded))",
        scn,
        table.toString());
  }

  @Override
  public Optional<Request> request() {
    return session.first(
        "SELECT request = 'discard', array_agg(scn ORDER BY scn) FROM hubcap.parked WHERE request IS NOT NULL GROUP BY request, request_group ORDER BY min(scn) LIMIT 1",
        row -> new Request(row.getBoolean(1), List.of((Long[]) row.getArray(2).getArray())));
  }

  @Override
  public void read(long scn, Consumer<List<Change>> parts) {
    new ParkedTransactions(session).read(scn, parts);
  }

  @Override
  public void remove(long scn) {
    session.update(
        "DELETE FROM hubcap.parked_part WHERE scn = ?; DELETE FROM hubcap.parked WHERE scn = ?",
        scn,
        scn);
  }

  @Override
  public void keep(long scn, NodeException refusal) {
    session.update(
        "UPDATE hubcap.parked SET request = NULL, request_group = NULL, message = ?, details = ? WHERE scn = ?",
        refusal.getMessage(),
        details(refusal),
        scn);
  }

  private static String[] details(NodeException refusal) {
    return SqlStates.serverError(refusal).map(ServerErrorMessage::getDetail).stream()
        .toArray(String[]::new);
  }
}
