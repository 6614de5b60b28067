package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Loads a table by COPY without lending Hubcap's rights to code that the table runs. COPY cannot
 * run as another role, so such a table's rows go through a temporary table of texts.
 */
final class TableLoad {
  private static final String STAGING = "pg_temp.hubcap_staging";

  private TableLoad() {}

  /**
   * Works inside the session's transaction.
   *
   * @param columns under this node's names, in the order in which they come
   * @param copy runs the COPY FROM STDIN that it is given, in text format, to its end
   */
  static void load(Session session, TableName name, List<String> columns, Consumer<String> copy) {
    TargetTable table = TargetTable.named(session, name, columns);
    TableAccess access = TableAccess.claimForLoading(session, table);
    if (access.owner().isEmpty()) {
      copy.accept(
          "COPY %s%s FROM STDIN"
              .formatted(Sql.name(name), columns.isEmpty() ? "" : " (" + Sql.names(columns) + ")"));
      return;
    }
    session.execute(
        "CREATE TEMPORARY TABLE %1$s (%2$s); GRANT SELECT ON %1$s TO PUBLIC"
            .formatted(
                STAGING,
                Arrays.stream(table.allPlaces())
                    .mapToObj(place -> "c" + place + " text")
                    .collect(joining(", "))));
    copy.accept("COPY " + STAGING + " FROM STDIN");
    access.write(
        List.of(new TableStatement(new RowText(table).insertFrom(STAGING + " v", List.of()))));
    session.execute("DROP TABLE IF EXISTS " + STAGING);
  }
}
