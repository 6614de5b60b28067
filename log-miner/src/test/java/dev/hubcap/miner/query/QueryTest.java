package dev.hubcap.miner.query;

import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.databases.postgres.PostgresChangeSql;
import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.History;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.report.Format;
import dev.hubcap.schemas.records.Change;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTest {
  private static final History HISTORY =
      MemoryHistory.of(
          LongStream.rangeClosed(1, 1_200)
              .mapToObj(id -> at(id, new Change.RowChange(0, null, order(id, id + ".50"))))
              .toList());

  @Test
  void groupsAndComparesTheRowsNumbersAsNumbers() {
    assertThat(
            answer(
"""
                SELECT table_name, count(*) AS n, sum(new_row->>'price') AS total, max(Commit_Time) AS last
                FROM changes WHERE new_row->>'id' < 10 GROUP BY 1;
"""))
        .isEqualTo(
            "{\"table_name\":\"orders\",\"n\":9,\"total\":49.5,\"last\":\"2026-03-01 12:09:00.000000+00:00\"}\n");
    assertThat(answer("select count(*) n, 1 n from changes -- all"))
        .isEqualTo("{\"n\":1200,\"n_2\":1}\n");
  }

  @Test
  void quotesAndOperationsReadAsTheyAreMeant() {
    assertThat(
            answer(
                "SELECT count(\"scn\") \"it's\", '\"x\"' x /* \" */ FROM changes WHERE \"operation\" = 'insert'"))
        .isEqualTo("{\"it's\":1200,\"x\":\"\\\"x\\\"\"}\n");
  }

  @Test
  void aStarHasEveryColumnFilled() {
    assertThat(answer("SELECT * FROM changes ORDER BY scn DESC LIMIT 1"))
        .contains("\"xid\":1900", "\"redo_sql\":\"INSERT", "\"undo_sql\":\"DELETE");
  }

  @ParameterizedTest
  @CsvSource({
    "SELECT nope FROM changes, no such column: nope",
    "SELECT 1 FROM orders, no such table: orders",
    "DELETE FROM changes, Give one SELECT",
    "SELECT 1; SELECT 2, Give one SELECT",
    "SELECT 1); DROP TABLE changes; SELECT (1, syntax error",
    "WITH one AS (SELECT 1) DELETE FROM changes, Give one SELECT",
    "ATTACH ':memory:' AS other, Give one SELECT",
    "PRAGMA page_size, Give one SELECT",
    "SELECT load_extension('none'), not authorized",
    "SELECT 1 FROM changes WHERE \"user\" = 'anna', no such column: user",
    "SELECT json(origin) FROM changes, malformed JSON"
  })
  void aBadQueryIsRefused(String query, String message) {
    assertThatThrownBy(() -> answer(query))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining(message);
  }

  private static String answer(String text) {
    StringWriter out = new StringWriter();
    try (Query query = new Query(text, ZoneOffset.UTC)) {
      query.run(
          HISTORY.read(Span.ALL),
          new PostgresChangeSql(),
          names -> Format.JSON.sheet(names, ZoneOffset.UTC, new PrintWriter(out)));
    }
    return out.toString();
  }
}
