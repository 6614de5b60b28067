package dev.hubcap.cli.conflicts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import dev.hubcap.schemas.records.Change;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ListingTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final TableVersion TABLE =
      new TableVersion(
          new TableName("p", "a"),
          List.of(new Column("note", "text"), new Column("id", "integer")),
          List.of("id"));
  private static final String AWKWARD = "\033[2J\n" + "😀".repeat(100);

  private static Row row(String note) {
    return Row.ofText(note, "7");
  }

  private static LogEntry entry(Row incoming, Row existing, Row result) {
    return new LogEntry(
        Instant.parse("2026-01-02T03:04:05.678901Z"),
        42,
        TABLE,
        new Change.Conflict(
            1,
            Row.ofText("7"),
            "update/delete",
            "latest",
            "s1",
            row(null),
            incoming,
            "hub",
            existing,
            result));
  }

  private static String print(Function<PrintWriter, Listing> form, LogEntry... entries) {
    StringWriter text = new StringWriter();
    Listing listing = form.apply(new PrintWriter(text));
    List.of(entries).forEach(listing::add);
    listing.finish();
    return text.toString();
  }

  @Test
  void textTellsNullAndAbsentRowsFromValues() {
    assertThat(print(TextListing::new, entry(row("NULL"), null, row("NULL"))))
        .isEqualToNormalizingNewlines(
            """
            2026-01-02 03:04:05.678 UTC  SCN 42  p.a (id=7)  update/delete  rule latest: incoming won
              COLUMN  BEFORE  INCOMING (s1)  EXISTING (hub)  RESULT
              note    NULL    'NULL'         -               'NULL'
              id      7       7              -               7

            """);
  }

  @Test
  void textIsShortAndCannotDriveTheTerminal() {
    assertThat(print(TextListing::new, entry(row(AWKWARD), null, null)))
        .contains("\\x1b[2J\\n" + "😀".repeat(32) + "...")
        .doesNotContain("\033");
  }

  @Test
  void jsonIsAnArrayOfExactValues() throws IOException {
    JsonNode array =
        JSON.readTree(
            print(JsonListing::new, entry(row("x"), null, null), entry(row(AWKWARD), null, null)));
    assertThat(array.get(0))
        .isEqualTo(
            JSON.readTree(
                """
                {"time": "2026-01-02T03:04:05.678901Z", "scn": 42, "table": "p.a", "key": {"id": "7"},
                 "kind": "update/delete", "origin": "s1", "rival": "hub", "rule": "latest",
                 "outcome": "existing kept", "before": {"note": null, "id": "7"},
                 "incoming": {"note": "x", "id": "7"}, "existing": null, "result": null}
                """));
    assertThat(array.at("/1/incoming/note").asText()).isEqualTo(AWKWARD);
    assertThat(print(JsonListing::new).strip()).isEqualTo("[]");
  }

  @Test
  void aResultThatIsNeitherVersionIsMerged() {
    assertThat(entry(row("1"), row("1"), row("2")).outcome()).isEqualTo("merged");
    assertThat(entry(null, null, null).outcome()).isEqualTo("existing kept");
  }
}
