package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What the configuration says of DDL: who may issue it, and what it makes on a spoke with rules.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DdlPolicyIT {
  private static final String RULES =
      """
      send: [{ tag: "0x40" }], receive: [\
      { table: "sales.*", rename-schema: hq, rename-columns: { name: title } },\
      { table: sales.person, rename-table: people, drop-columns: [pay], mask: { ssn: "'*'" }, add-columns: { seen: "'no'" } },\
      { table: sales.region, where: "id == 1" }]""";

  private final Cluster cluster =
      new Cluster()
          .node("hub", Servers.shared(18))
          .node("shop", Servers.shared(14))
          .node("kiosk", Servers.shared(16));
  private final Node hub = cluster.get("hub");
  private final Node shop = cluster.get("shop");
  private final Node kiosk = cluster.get("kiosk");

  @BeforeAll
  void start() {
    hub.execute(
        "CREATE SCHEMA sales; CREATE TABLE plain (id int PRIMARY KEY); CREATE INDEX by_id ON plain (id)",
        "CREATE TABLE sales.region (id int PRIMARY KEY, name text); INSERT INTO sales.region VALUES (1, 'a'), (2, 'b')",
        """
        CREATE TABLE sales.person (id serial PRIMARY KEY, name text CHECK (name <> ''), ssn text UNIQUE, pay int CHECK (pay > 0),
          yearly int GENERATED ALWAYS AS (pay * 12) STORED, region int REFERENCES sales.region)""",
        "INSERT INTO sales.person (name, ssn, pay, region) VALUES ('Ann', '1', 5, 1), ('Bo', '2', 6, 2)");
    shop.execute(
        "CREATE SCHEMA sales; CREATE TABLE sales.person (id serial PRIMARY KEY); INSERT INTO sales.person VALUES (7)");
    cluster.settings("replicate: { ddl-from: [hub, shop] }\n").settings("shop", RULES).start();
  }

  @AfterAll
  void stop() {
    cluster.close();
  }

  @Test
  void aReshapedTableIsMadeAndAlteredUnderTheSpokesNames() {
    hub.execute(
        "SET search_path = sales",
        "CREATE INDEX by_name ON person (lower(name)); CREATE INDEX by_pay ON person (name, pay)",
        "ALTER TABLE person ADD age int DEFAULT 30 CHECK (age > length(name)), ALTER name TYPE varchar",
        "ALTER TABLE person RENAME age TO years",
        "CREATE TABLE visit (id serial PRIMARY KEY, name text, person int REFERENCES person, ssn text REFERENCES person (ssn))",
        "INSERT INTO visit (name, person) VALUES ('first', 1)",
        "ALTER TABLE visit RENAME TO call");
    cluster.settle();

    assertThat(shop.query("SELECT title, ssn, seen, years FROM hq.people ORDER BY id"))
        .containsExactly("Ann|*|no|30", "Bo|*|no|30");
    assertThat(shop.query("SELECT title, person FROM hq.call")).containsExactly("first|1");
    assertThat(
            shop.query(
                "SELECT attname FROM pg_attribute WHERE attrelid = 'hq.people'::regclass AND attnum > 0 ORDER BY attnum"))
        .containsExactly("id", "title", "ssn", "region", "seen", "years");
    assertThat(
            shop.query("SELECT conname FROM pg_constraint WHERE connamespace = 'hq'::regnamespace"))
        .containsExactlyInAnyOrder(
            "region_pkey",
            "person_pkey",
            "person_name_check",
            "person_check",
            "visit_pkey",
            "visit_person_fkey");
    assertThat(
            shop.query(
                "SELECT indexdef FROM pg_indexes WHERE schemaname = 'hq' AND indexname LIKE 'by%'"))
        .containsExactly("CREATE INDEX by_name ON hq.people USING btree (lower((title)::text))");
    assertThat(shop.rows("sales.person")).containsExactly("(7)");
    assertThat(shop.number("SELECT nextval('hq.person_id_seq')")).isGreaterThan(2);
    assertThatThrownBy(() -> shop.execute("ALTER TABLE hq.people ADD mine int"))
        .hasMessageContaining("Run it on the hub");
  }

  @Test
  void aNodeOutsideDdlFromMayChangeReplicatedThingsOnlyUnderATag() {
    for (String statement :
        List.of(
            "CREATE TABLE mine ()",
            "CREATE VIEW mine AS SELECT 1",
            "ALTER TABLE plain ADD n int",
            "DROP TABLE plain",
            "CREATE INDEX CONCURRENTLY ON plain (id)",
            "DROP INDEX CONCURRENTLY by_id",
            "TRUNCATE plain",
            "ALTER TABLE plain DISABLE TRIGGER ALL; TRUNCATE plain")) {
      assertThatThrownBy(() -> kiosk.execute(statement))
          .as(statement)
          .hasMessageContainingAll("replicate.ddl-from", "hubcap.tag_transaction");
    }
    assertThat(kiosk.number("SELECT count(*) FROM pg_index WHERE NOT indisvalid")).isZero();
    kiosk.execute(
        "CREATE TEMP TABLE scratch (id int); TRUNCATE scratch", "INSERT INTO plain VALUES (1)");
    kiosk.executeLocally("CREATE TABLE own (id int); TRUNCATE own");
    cluster.settle();
    shop.execute("TRUNCATE plain; INSERT INTO plain VALUES (2)");

    cluster.assertEverywhere("plain", "(2)");
  }

  @Test
  void aTagThatIsSentTakesItsDdlAlong() {
    String tag = "SELECT hubcap.tag_transaction('\\x40')";
    assertThatThrownBy(() -> shop.executeLocally(tag))
        .hasMessageContaining("cannot take one that is sent");
    shop.execute("BEGIN", tag, "CREATE TABLE flagged AS SELECT 1 AS id", "COMMIT");

    cluster.assertEverywhere("flagged", "(1)");
  }
}
