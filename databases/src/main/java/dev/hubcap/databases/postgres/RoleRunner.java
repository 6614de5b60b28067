package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/**
 * Runs SQL in Hubcap's session with no more rights than a role has. Afterwards the session's
 * settings are as before, no user's code is left deferred, and constraints are set to DEFERRED. If
 * the SQL made a temporary object, all the session's temporary objects are gone.
 *
 * <p>A role that this node lacks, or whose rights Hubcap's user lacks, is refused with the
 * statement that mends it. For a superuser, Hubcap's user stands in unless it is one itself. The
 * SQL runs inside a function, so it cannot be COPY FROM STDIN or anything CONCURRENTLY. See
 * RightsIT.
 */
final class RoleRunner {
  private final Session session;

  RoleRunner(Session session) {
    this.session = session;
  }

  /** Runs one or more statements whose names are all qualified. */
  void execute(String role, String sql) {
    execute(role, sql, List.of());
  }

  /** The same, with these schemas, not quoted, on the path after pg_catalog. */
  void execute(String role, String sql, List<String> searchPath) {
    session.update(
        "SELECT hubcap.run_as(?, ?, ARRAY[?::text], NULL, false)", role, path(searchPath), sql);
  }

  /** Runs a query of one column, and returns its values as text. */
  List<String> texts(String role, String query, List<String> searchPath) {
    return session.texts(
        "SELECT result[1] FROM hubcap.run_as(?, ?, ARRAY[?::text], NULL, true) result",
        role,
        path(searchPath),
        "SELECT ARRAY[answer::pg_catalog.text] FROM (%s) q(answer)".formatted(query));
  }

  /** With no schema, this is the session's own path to the letter, as the event triggers expect. */
  private static String path(List<String> schemas) {
    return Stream.concat(schemas.stream().map(Sql::name), Stream.of("pg_temp"))
        .collect(joining(", ", "pg_catalog, ", ""));
  }
}
