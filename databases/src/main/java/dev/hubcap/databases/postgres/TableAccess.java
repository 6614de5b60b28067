package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way to one table until the transaction ends. Statements on a table that can run a user's code
 * are guarded: they run with no more than its owner's rights. See RightsIT.
 */
final class TableAccess {
  private final Session session;
  private final TableName table;
  private final @Nullable Guard guard;

  private record Guard(String owner, String writePath, String readPath) {}

  private TableAccess(Session session, TableName table, @Nullable Guard guard) {
    this.session = session;
    this.table = table;
    this.guard = guard;
  }

  /** Locks the table against DDL that could give it code. */
  static TableAccess claim(Session session, TargetTable table) {
    return claim(session, table, table.columns().size());
  }

  /** For statements that evaluate the table's expressions themselves. */
  static TableAccess claimGuarded(Session session, TargetTable table) {
    return claim(session, table, -1);
  }

  private static TableAccess claim(Session session, TargetTable table, int columnCount) {
    return new TableAccess(
        session,
        table.name(),
        session
            .first(
                "SELECT * FROM hubcap.claim_table(?, ?, ?) WHERE actor IS NOT NULL",
                row -> new Guard(row.getString(1), row.getString(2), row.getString(3)),
                Sql.name(table.name()),
                columnCount,
                table.columns().stream()
                    .flatMap(column -> Stream.of(column.type(), column.baseType()))
                    .distinct()
                    .toArray(String[]::new))
            .orElse(null));
  }

  TableName table() {
    return table;
  }

  /** The role that statements run as; empty if the table runs no code, and so may take a COPY. */
  Optional<String> owner() {
    return Optional.ofNullable(guard).map(Guard::owner);
  }

  /** Runs a query, given how to write it from its select list. Each item of that is a text. */
  List<Row> read(List<String> items, Function<String, TableStatement> query) {
    String list = String.join(", ", items);
    if (guard == null) {
      TableStatement statement = query.apply(list);
      return session.query(
          statement.forDriver(),
          row -> Row.build(items.size(), column -> row.getBytes(column + 1)),
          statement.arrays().toArray());
    }
    return runAs(
        guard.owner(), guard.readPath(), List.of(query.apply("ARRAY[" + list + "]::text[]")), true);
  }

  /** Returns how many rows each statement wrote. */
  List<Integer> write(List<TableStatement> statements) {
    if (guard == null || statements.isEmpty()) {
      return statements.stream()
          .map(statement -> session.update(statement.forDriver(), statement.arrays().toArray()))
          .toList();
    }
    // In one call, since deferred checks may be made when a call ends.
    return runAs(guard.owner(), guard.writePath(), statements, false).stream()
        .map(
            count ->
                (int) Math.min(Integer.MAX_VALUE, Long.parseLong(requireNonNull(count.text(0)))))
        .toList();
  }

  private List<Row> runAs(
      String role, String path, List<TableStatement> statements, boolean returnsRows) {
    List<String> arguments = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    statements.forEach(statement -> texts.add(statement.forRunner(arguments)));
    return session.query(
        "SELECT * FROM hubcap.run_as(?, ?, ?, ?, ?, ?::regclass)",
        row -> Row.ofText((String[]) row.getArray(1).getArray()),
        role,
        path,
        texts.toArray(String[]::new),
        arguments.toArray(String[]::new),
        returnsRows,
        Sql.name(table));
  }
}
