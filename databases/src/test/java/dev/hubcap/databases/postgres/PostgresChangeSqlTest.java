package dev.hubcap.databases.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.databases.ChangeSql;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The spelling. ReplayPropertyIT runs the same statements. */
class PostgresChangeSqlTest {
  private static final TableVersion TABLE =
      new TableVersion(
          new TableName("public", "t\n\\q"),
          List.of(new Column("id", "integer"), new Column("v", "text")),
          List.of("id"));
  private static final String NAME = "\"public\".U&\"t\\000a\\\\q\"";

  private final ChangeSql sql = new PostgresChangeSql();

  @Test
  void anUpdateSetsWhatChangedAndChecksTheWholeRowOnOneLine() {
    Change update = new Change.RowChange(1, Row.ofText("7", null), Row.ofText("7", "it's\n\\"));

    assertThat(sql.redo(update, id -> TABLE))
        .isEqualTo(
            "UPDATE ONLY "
                + NAME
                + " t SET \"v\" = E'it''s\\u000a\\\\' WHERE t.\"id\" = '7' AND t.\"v\" IS NULL;");
    assertThat(sql.undo(update, id -> TABLE))
        .contains(
            "UPDATE ONLY "
                + NAME
                + " t SET \"v\" = NULL WHERE t.\"id\" = '7' AND t.\"v\" = E'it''s\\u000a\\\\' COLLATE \"C\";");
  }

  @Test
  void aTruncationHasNoUndo() {
    Change truncation = new Change.Truncate(List.of(1), true);

    assertThat(sql.redo(truncation, id -> TABLE))
        .isEqualTo("TRUNCATE ONLY " + NAME + " RESTART IDENTITY;");
    assertThat(sql.undo(truncation, id -> TABLE)).isEmpty();
  }

  @Test
  void aDollarQuoteNeitherOccursInItsTextNorCompletesItsEnd() {
    assertThat(ScriptText.dollarQuoted("$hubcap0$ $hubcap"))
        .isEqualTo("$hubcap1$$hubcap0$ $hubcap$hubcap1$");
  }
}
