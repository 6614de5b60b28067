package dev.hubcap.miner.report;

import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.conflict;
import static dev.hubcap.miner.Samples.order;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.databases.postgres.PostgresChangeSql;
import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Span;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ListingTest {
  private static final MinedChange UPDATE =
      at(1, new Change.RowChange(0, order(7, "1.00"), Row.ofText("7", "2.50", "a\"\n")));

  @Test
  void jsonHasEveryColumnWithExactValues() throws IOException {
    JsonNode line = new ObjectMapper().readTree(list(Format.JSON, Field.ALL, UPDATE));
    assertThat(line.toString())
        .startsWith(
            """
            {"scn":1,"commit_time":"2026-03-01T12:01:00Z","origin":"s1","tag":"01","user_tag":null,\
            "xid":701,"lsn":"1/A1","user_name":null,"schema_name":"public","table_name":"orders",\
            "operation":"UPDATE","row_key":"id=7","detail":null,"bytes":13,\
            "old_row":{"id":"7","price":"1.00","note":null},\
            "new_row":{"id":"7","price":"2.50","note":"a\\"\\n"},"incoming_row":null,""");
    assertThat(line.get("redo_sql").asText()).matches("UPDATE .* SET .*2\\.50.* WHERE .*");
    assertThat(line.get("undo_sql").asText()).matches("UPDATE .* SET .*1\\.00.* WHERE .*");
  }

  @Test
  void aTableHasALineForEachTruncatedTableAndNoSqlForAnOutcome() {
    assertThat(
            list(
                    Format.TABLE,
                    List.of(
                        Field.SCN,
                        Field.COMMIT_TIME,
                        Field.TABLE_NAME,
                        Field.DETAIL,
                        Field.REDO_SQL),
                    at(9, conflict(7)),
                    at(10, new Change.Truncate(List.of(0, 2), false)))
                .replaceAll("(TRUNCATE).*(orders|lines).*", "$1 $2"))
        .isEqualTo(
            """
            SCN  COMMIT_TIME                       TABLE_NAME  DETAIL
              9  2026-03-01 13:09:00.000000+01:00  orders      update/update with hub, rule latest: existing kept
             10  2026-03-01 13:10:00.000000+01:00  orders
              redo: TRUNCATE orders
             10  2026-03-01 13:10:00.000000+01:00  lines
              redo: TRUNCATE lines
            """);
  }

  @Test
  void nothingInATableDrivesTheTerminal() {
    String hostile = "\033[2J\r\233" + (char) 0x202e;
    assertThat(print(Format.TABLE, List.of(hostile, "redo_sql"), hostile + "\n", hostile + "\nx"))
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]")
        .contains("\\x1b[2J\\x0d\\x9b\\u202e\\n")
        .endsWith("\n        x\n");
  }

  @Test
  void nothingInJsonDrivesTheTerminalAndNothingIsLost() throws IOException {
    String hostile = "\033\177\233" + (char) 0x202e + (char) 0x200f;
    String json =
        list(
            Format.JSON,
            Field.ALL,
            at(1, new Change.RowChange(0, null, Row.ofText("7", null, hostile))));
    assertThat(json).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    assertThat(new ObjectMapper().readTree(json).at("/new_row/note").asText()).isEqualTo(hostile);
  }

  @Test
  void noCellOfACsvIsAFormula() {
    assertThat(
            print(
                Format.CSV,
                List.of("=a"),
                "=1+1",
                " @x",
                "-2",
                -2,
                "\t",
                "'a",
                "a,\"=b\n",
                "",
                null))
        .isEqualTo("\"'=a\"\n\"'=1+1\",\"' @x\",\"'-2\",-2,\"'\t\",\"''a\",\"a,\"\"=b\n\",\"\",\n");
  }

  private static String print(Format format, List<String> columns, Object... cells) {
    return written(format, columns, sheet -> sheet.add(Arrays.asList(cells)));
  }

  private static String list(Format format, List<Field> fields, MinedChange... changes) {
    ChangeStream stream = MemoryHistory.of(List.of(changes)).read(Span.ALL);
    return written(
        format,
        Field.labels(fields),
        sheet -> new Listing(fields, new PostgresChangeSql()).write(stream, sheet));
  }

  private static String written(Format format, List<String> columns, Consumer<Sheet> writer) {
    StringWriter out = new StringWriter();
    Sheet sheet = format.sheet(columns, ZoneId.of("Europe/Berlin"), new PrintWriter(out));
    writer.accept(sheet);
    sheet.finish();
    return out.toString();
  }
}
