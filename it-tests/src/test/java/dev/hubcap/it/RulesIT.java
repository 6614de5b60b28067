package dev.hubcap.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.TopicTap;
import dev.hubcap.it.harness.UserJars;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Two stores with rules. Whatever holds the word SECRET is kept from s1. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RulesIT {
  private static final String TRANSFORMER =
      """
      import java.util.*;
      public class Initial implements dev.hubcap.api.RowTransformer {
        public Map<String, String> transform(String schema, String table, Map<String, String> row, Map<String, Object> vars) {
          return Map.of("name", row.get("name").charAt(0) + "@" + vars.get("store"));
        }
      }
      """;
  private static final String GROUPS =
      """
      groups:
        stores:
          receive:
            - { table: public.sales, where: "store == node.store" }
            - { event: "sale.*", where: "payload.store == node.store" }
      """;
  private static final String S1 =
      """
      group: stores, vars: { store: 1 },
          receive: [
            { table: public.staff, drop-columns: [salary], mask: { ssn: "'***' + ssn.substring(size(ssn) - 2)" } },
            { table: public.vault, skip: [all] },
            { table: public.audit, skip: [delete] },
            { table: public.ratios, where: "%s" },
            { table: hr.people, rename-schema: crew, rename-table: folk, rename-columns: { name: called },
              add-columns: { size: { type: int, value: "size(name)" } } },
            { table: public.guests, transformer: Initial, jar: "%s", columns: [name] },
            { table: public.readings, where: "store == node.store" } ],
          send: [
            { table: public.history, skip: [delete], when: "day < timestamp('2020-01-01T00:00:00Z')" },
            { table: public.readings, add-columns: { store: "node.store" }, drop-columns: [remark] },
            { table: public.drafts, where: "final" },
            { tag: "81", table: public.drafts } ]""";
  private static final String RATIO = "100 / n > 1";

  private final Path jar = UserJars.of("Initial", TRANSFORMER);
  private final Cluster cluster =
      new Cluster()
          .node("hub", Servers.shared(18))
          .node("s1", Servers.shared(14))
          .node("s2", Servers.shared(16));
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @BeforeAll
  void start() {
    hub.execute(
        """
        CREATE TABLE sales (id int PRIMARY KEY, store int NOT NULL, note text);
        CREATE TABLE lines (id int PRIMARY KEY, sale int REFERENCES sales);
        CREATE TABLE staff (id int PRIMARY KEY, name text, salary text NOT NULL DEFAULT 'none yet', ssn text UNIQUE);
        CREATE INDEX ON staff (salary);
        CREATE TABLE vault (id int PRIMARY KEY, what text);
        CREATE VIEW opened AS SELECT * FROM vault;
        CREATE TABLE audit (id int PRIMARY KEY);
        CREATE TABLE ratios (id int PRIMARY KEY, n int);
        CREATE SCHEMA hr; CREATE TABLE hr.people (id int PRIMARY KEY, name text CHECK (name <> ''));
        CREATE TABLE guests (id int PRIMARY KEY, name text);
        CREATE TABLE readings (id int PRIMARY KEY, store int NOT NULL, value int, remark text);
        CREATE TABLE history (id int PRIMARY KEY, day date);
        CREATE TABLE drafts (id int PRIMARY KEY, final boolean);
        INSERT INTO sales VALUES (1, 1, 'one'), (2, 2, 'SECRET');
        INSERT INTO lines VALUES (1, 2);
        INSERT INTO staff VALUES (1, 'Ann', 'SECRET 1', 'SECRET11'), (2, 'Bob', 'SECRET 2', 'SECRET-11');
        INSERT INTO vault VALUES (1, 'SECRET');
        INSERT INTO hr.people VALUES (1, 'Cy');
        INSERT INTO guests VALUES (1, 'DSECRET');
        INSERT INTO readings VALUES (1, 1, 10, 'first');
        INSERT INTO history VALUES (1, '2019-01-01'), (2, '2026-01-01')""");
    cluster.settings(GROUPS).settings("s2", "group: stores, vars: { store: 2 }");
    withRatio(RATIO).start();

    assertThat(s1.rows("sales")).containsExactly("(1,1,one)");
    assertThat(s1.rows("staff")).containsExactly("(1,Ann,***11)", "(2,Bob,***11)");
    assertThat(s1.query("SELECT id, called, size FROM crew.folk")).containsExactly("1|Cy|2");
    assertThat(s1.query("SELECT to_regclass('vault'), to_regclass('opened')"))
        .containsExactly("null|null");
  }

  @AfterAll
  void nothingHiddenHasEnteredTheTopic() {
    try (cluster;
        TopicTap tap = new TopicTap(cluster)) {
      cluster.settle();
      assertThat(texts(tap, "apply.s2")).anyMatch(text -> text.contains("SECRET"));
      assertThat(texts(tap, "apply.s1")).isNotEmpty().noneMatch(text -> text.contains("SECRET"));
      cluster.hubcap("verify").succeeded();
    }
  }

  @Test
  void rowsMoveIntoAndOutOfAShare() {
    hub.execute(
        "INSERT INTO sales VALUES (10, 1, 'leaves'), (11, 2, 'comes'), (12, 2, 'SECRET')",
        "UPDATE sales SET store = 3 - store WHERE id IN (10, 11)",
        "INSERT INTO vault VALUES (2, 'SECRET')");
    s1.execute("INSERT INTO sales VALUES (13, 2, 'for the other'), (2, 1, 'takes a key')");
    cluster.settle();

    assertThat(s1.rows("sales")).containsExactly("(1,1,one)", "(11,1,comes)");
    assertThat(s2.rows("sales"))
        .containsExactly(
            "(10,2,leaves)", "(12,2,SECRET)", "(13,2,\"for the other\")", "(2,2,SECRET)");
    assertThat(hub.rows("sales")).hasSize(6).contains("(2,2,SECRET)");
    assertThat(cluster.hubcap("conflicts", "--json").out()).contains("takes a key");
    assertThatThrownBy(() -> s1.execute("TRUNCATE sales CASCADE"))
        .hasMessageContaining("may not issue TRUNCATE on table public.sales");
  }

  @Test
  void aSpokeUpdatesRowsOfWhichItSeesOnlyAPart() {
    hub.execute("UPDATE staff SET salary = 'SECRET more' WHERE id = 1");
    s1.execute(
        "UPDATE staff SET name = 'Anne' WHERE id = 1",
        "UPDATE staff SET id = 3, ssn = 'guess' WHERE id = 2",
        "INSERT INTO staff VALUES (4, 'Eve')");
    cluster.settle();

    assertThat(s2.rows("staff"))
        .isEqualTo(hub.rows("staff"))
        .containsExactly(
            "(1,Anne,\"SECRET more\",SECRET11)",
            "(3,Bob,\"SECRET 2\",SECRET-11)",
            "(4,Eve,\"none yet\",)");
    assertThat(s1.rows("staff")).containsExactly("(1,Anne,***11)", "(3,Bob,***11)", "(4,Eve,)");
    assertThat(cluster.hubcap("conflicts", "--json").out()).contains("masked", "guess");

    hub.execute(
        "ALTER TABLE staff RENAME TO employees; ALTER TABLE employees RENAME salary TO pay",
        "INSERT INTO employees VALUES (5, 'Gus', 'SECRET 5', 'SECRET55')");
    cluster.settle();
    assertThat(s1.rows("employees")).contains("(5,Gus,***55)");
    hub.execute(
        "ALTER TABLE employees RENAME pay TO salary; ALTER TABLE employees RENAME TO staff");
    cluster.settle();
  }

  @Test
  void namesAndColumnsAreTranslatedBothWaysAlsoAcrossDdl() {
    s1.execute(
        "INSERT INTO crew.folk (id, called) VALUES (2, 'Dora')",
        "INSERT INTO readings (id, value, remark) VALUES (2, 20, 'mine')",
        "UPDATE readings SET value = 11, remark = 'mine too' WHERE id = 1");
    s2.execute(
        "ALTER TABLE hr.people ADD age int DEFAULT 7; CREATE INDEX by_name ON hr.people (name)",
        "UPDATE hr.people SET name = 'Cyril' WHERE id = 1",
        "INSERT INTO guests VALUES (2, 'ESECRET')");
    cluster.settle();

    assertThat(hub.rows("hr.people")).containsExactly("(1,Cyril,7)", "(2,Dora,7)");
    assertThat(s1.query("SELECT id, called, size, age FROM crew.folk ORDER BY id"))
        .containsExactly("1|Cyril|5|7", "2|Dora|4|7");
    assertThat(s1.query("SELECT indexdef FROM pg_indexes WHERE indexname = 'by_name'"))
        .singleElement()
        .asString()
        .endsWith("(called)");
    assertThat(s1.rows("guests")).containsExactly("(1,D@1)", "(2,E@1)");
    assertThat(hub.rows("readings")).containsExactly("(1,1,11,first)", "(2,1,20,)");
    assertThat(s1.rows("readings")).containsExactly("(1,11,\"mine too\")", "(2,20,mine)");
  }

  @Test
  void skippedOperationsTagsAndEventsGoByTheRules() {
    hub.execute(
        "INSERT INTO audit VALUES (1)",
        "DELETE FROM audit",
        "SELECT hubcap.publish('sale.made', '{\"store\": 2, \"what\": \"SECRET\"}'), hubcap.publish('news', 'for all')");
    s1.execute(
        "DELETE FROM history",
        "INSERT INTO drafts VALUES (1, false), (2, false)",
        "UPDATE drafts SET final = true WHERE id = 2",
        "BEGIN",
        "INSERT INTO drafts VALUES (3, true)",
        "SELECT hubcap.tag_transaction('\\x81')",
        "COMMIT");
    cluster.settle();

    assertThat(s1.rows("audit")).containsExactly("(1)");
    assertThat(s2.rows("audit")).isEmpty();
    assertThat(s2.rows("history")).containsExactly("(1,2019-01-01)");
    assertThat(s2.rows("drafts")).containsExactly("(2,t)", "(3,t)");
    assertThat(s1.query("SELECT type FROM hubcap.inbox")).containsExactly("news");
    assertThat(s2.query("SELECT type FROM hubcap.inbox ORDER BY id"))
        .containsExactly("sale.made", "news");
  }

  @Test
  void verifyFindsAndMendsWhatTheRulesDoNotAllow() {
    hub.execute(
        "INSERT INTO sales VALUES (20, 1, 'lost'), (21, 2, 'SECRET'); INSERT INTO hr.people VALUES (20, 'Flo')");
    cluster.settle();
    s1.executeLocally(
        "DELETE FROM sales WHERE id = 20; INSERT INTO sales VALUES (21, 1, 'stray'); UPDATE crew.folk SET size = 0 WHERE id = 20");

    Outcome repaired = cluster.hubcap("verify", "--repair").succeeded();

    assertThat(repaired.out())
        .contains(
            "public.sales at s1: 1 missing, 1 extra, 0 changed",
            "size is '0', but at hub it is '3'");
    assertThat(s1.query("SELECT id FROM sales WHERE id >= 20")).containsExactly("20");
    cluster.hubcap("verify", "--source", "s1").failed(2, "cannot be the source");
    hub.execute("DELETE FROM sales WHERE id >= 20; DELETE FROM hr.people WHERE id = 20");
  }

  @Test
  void aRuleThatFailsParksTheTransactionAndAChangedRuleTakesEffectThroughInit() {
    hub.execute(
        "INSERT INTO ratios VALUES (1, 5), (2, 0)", "INSERT INTO ratios VALUES (3, 5), (4, 500)");
    cluster.hubcap("wait").failed(1, "divide by zero");
    JsonNode parked = cluster.hubcap("errors", "list", "--json").succeeded().json().get(0);
    String id = parked.get("id").asText();

    assertThat(parked.get("details").toString()).contains("the key (2)", "from s1 alone");
    assertThat(s1.rows("ratios")).containsExactly("(3,5)");
    assertThat(s2.rows("ratios")).hasSize(4);
    assertThat(cluster.status().get("healthy").asBoolean()).isFalse();
    cluster.hubcap("errors", "retry", id).failed(1, "1 parked again");

    hub.execute("UPDATE ratios SET n = 4 WHERE id = 2");
    cluster.hubcap("wait").failed(1, id);
    cluster.hubcap("errors", "retry", "--all").succeeded();
    assertThat(s1.rows("ratios")).containsExactly("(1,5)", "(2,4)", "(3,5)");

    withRatio("m > 1")
        .hubcap("init")
        .failed(1, "nodes.s1.receive[3].where on public.ratios: there is no column or function m");
    withRatio("n > 4").hubcap("init").succeeded();
    cluster.settle();
    assertThat(s1.rows("ratios")).containsExactly("(1,5)", "(3,5)", "(4,500)");
  }

  private Cluster withRatio(String condition) {
    return cluster.settings("s1", S1.formatted(condition, jar));
  }

  private static List<String> texts(TopicTap tap, String topic) {
    return tap.read(topic, 0).stream().map(record -> new String(record.value(), UTF_8)).toList();
  }
}
