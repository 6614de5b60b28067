package dev.hubcap.databases.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.databases.NodeAddress;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which tables are guarded, and what the hub works out for a new row. Nothing here commits. */
class TableAccessIT {
  private final Node hub = Cluster.shared().get("hub");
  private final Session session = open();

  @BeforeEach
  void createOwner() {
    session.useTransactions();
    session.execute(
        """
        SELECT hubcap.tag_transaction('\\x80'); CREATE ROLE keeper; CREATE SCHEMA kept AUTHORIZATION keeper; SET LOCAL ROLE keeper;
        CREATE FUNCTION kept.same(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END'
        """);
  }

  @AfterEach
  void close() {
    session.rollback();
    session.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          false | ALTER TABLE kept.t ADD CHECK (n > 0 AND n IN (1, 2) AND coalesce(n, 0)::numeric < 1.5), ALTER n SET DEFAULT kept.same(1)
          false | CREATE UNIQUE INDEX ON kept.t (abs(n)) WHERE n IS NOT NULL; ALTER TABLE kept.t ADD UNIQUE (n) DEFERRABLE
          true  | ALTER TABLE kept.t ADD CHECK (kept.same(n) > 0)
          true  | ALTER TABLE kept.t ADD CHECK (set_config('role', 'none', true) IS NOT NULL)
          true  | CREATE OPERATOR kept.+ (RIGHTARG = int, FUNCTION = kept.same); CREATE INDEX ON kept.t ((OPERATOR(kept.+) n))
          true  | CREATE STATISTICS kept.s ON (n + kept.same(1)) FROM kept.t
          true  | CREATE DOMAIN kept.d AS int; ALTER TABLE kept.t ADD CHECK (n::kept.d > 0)
          true  | CREATE RULE r AS ON DELETE TO kept.t DO NOTIFY gone; ALTER TABLE kept.t ENABLE REPLICA RULE r
          true  | CREATE TABLE kept.p (n int) PARTITION BY RANGE (kept.same(n)); ALTER TABLE kept.p ATTACH PARTITION kept.t DEFAULT
          true  | ALTER TABLE kept.t ADD unnamed int DEFAULT 1
          """)
  void onlyATableThatCanRunCodeIsGuarded(boolean guarded, String ddl) {
    session.execute("CREATE TABLE kept.t (n int); " + ddl + "; RESET ROLE");

    assertThat(claim("t").owner()).isEqualTo(guarded ? Optional.of("keeper") : Optional.empty());
  }

  @Test
  void soIsAnyTableWhileDdlThatItsLockDoesNotStopIsUnderWay() {
    session.execute("CREATE TABLE kept.t (n int); RESET ROLE");
    try (Session other = open()) {
      other.execute("BEGIN; CREATE TEMPORARY TABLE t (n int); CREATE INDEX ON t (n)");

      assertThat(claim("t").owner()).contains("keeper");
      other.execute("ROLLBACK");
    }
    assertThat(claim("t").owner()).isEmpty();
  }

  @Test
  void aNewRowGetsWhatAnInsertByTheOwnerWouldGiveIt() {
    session.execute(
        """
        CREATE DOMAIN kept.d AS int DEFAULT 7;
        CREATE TABLE kept.p (
          n int DEFAULT 1, counted serial, identified int GENERATED ALWAYS AS IDENTITY, typed kept.d, plain int,
          "who?" text DEFAULT current_user, padded numeric(4, 2) DEFAULT 1) PARTITION BY RANGE (n);
        CREATE TABLE kept.t PARTITION OF kept.p DEFAULT; RESET ROLE
        """);
    List<String> columns =
        List.of("n", "counted", "identified", "typed", "plain", "who?", "padded");

    // The sequences step by the number of lanes.
    assertThat(
            NewRowValues.of(
                session,
                TargetTable.named(session, new TableName("kept", "t"), columns),
                columns.subList(1, 7),
                2))
        .containsExactly(
            Row.ofText(null, "1", "1", "7", null, "keeper", "1.00"),
            Row.ofText(null, "65", "65", "7", null, "keeper", "1.00"));
  }

  @Test
  void aRoleThatTheNodeLacksIsRefusedWithTheWayToMendIt() {
    session.execute("RESET ROLE");

    assertThatThrownBy(() -> new RoleRunner(session).execute("No one", "SELECT"))
        .hasMessageContaining("CREATE ROLE \"No one\";");
  }

  private TableAccess claim(String table) {
    return TableAccess.claim(
        session, TargetTable.named(session, new TableName("kept", table), List.of("n")));
  }

  private Session open() {
    return Session.open(
        new NodeAddress("hub", hub.url(), EmbeddedDatabase.USER, hub.server().password()), "test");
  }
}
