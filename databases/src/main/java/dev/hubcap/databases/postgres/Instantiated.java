package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a spoke's table began, for {@code status}.
 *
 * @param method how it got its rows; {@code ddl} if it was made by replicated DDL, and so has had
 *     every change. Such a table has no other figure
 */
public record Instantiated(
    TableName table,
    String method,
    @Nullable Long scn,
    @Nullable String hubPosition,
    @Nullable Instant at) {

  static List<Instantiated> readAll(Session session) {
    return session.query(
        """
        SELECT description ->> 'schema', description ->> 'name', coalesce(method, 'ddl'), applied_scn, ('0/0'::pg_lsn + hub_position)::text, set_at
        FROM hubcap.replicated LEFT JOIN hubcap.instantiation ON table_id = id ORDER BY 1, 2
        """,
        row ->
            new Instantiated(
                new TableName(row.getString(1), row.getString(2)),
                row.getString(3),
                row.getObject(4, Long.class),
                row.getString(5),
                row.getObject(6) == null ? null : row.getTimestamp(6).toInstant()));
  }
}
