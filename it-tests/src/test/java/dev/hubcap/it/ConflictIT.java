package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.UserJars;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes that cross, on real databases. Propagation is held, so that they are sure to cross. */
class ConflictIT {
  private static final String RESOLVER =
      """
      import dev.hubcap.api.ConflictResolver;
      import java.util.*;
      public class Join implements ConflictResolver {
        public Optional<Map<String, String>> resolve(Clash clash) {
          Map<String, String> row = new HashMap<>(clash.merged().orElseThrow());
          row.put("a", String.join("+", new TreeSet<>(List.of(
              clash.incoming().row().orElseThrow().get("a"), clash.existing().row().orElseThrow().get("a")))));
          return Optional.of(row);
        }
      }
      """;

  private static Cluster cluster;
  private static Node hub;
  private static Node s1;
  private static Node s2;

  @BeforeAll
  static void configureRules() throws IOException {
    cluster = Cluster.shared();
    hub = cluster.get("hub");
    s1 = cluster.get("s1");
    s2 = cluster.get("s2");
    cluster.settings(
        """
        conflicts:
          - { table: clash.earliest, resolve: earliest }
          - { table: clash.hub, resolve: hub }
          - { table: clash.priority, resolve: priority, nodes: [s1, s2, hub] }
          - { table: clash.maximum, columns: [n], resolve: maximum }
          - { table: clash.minimum, columns: [n], resolve: minimum }
          - { table: clash.whole, whole-row: true }
          - { table: clash.span, whole-row: true }
          - { table: clash.additive, additive: [n] }
          - { table: clash.own, resolver: Join, jar: "%s" }
        """
            .formatted(UserJars.of("Join", RESOLVER)));
    hub.execute("CREATE SCHEMA clash");
    cluster.hubcap("init").succeeded();
  }

  @AfterAll
  static void restoreDefaults() {
    cluster.settings("").hubcap("init").succeeded();
  }

  @Test
  void differentColumnsMergeAndAClashGoesToTheLaterCommitWhicheverIsRoutedFirst() {
    for (String first : List.of("s1", "s2")) {
      String table = table("merged_" + first);
      cross(
          first,
          s1,
          "UPDATE %s SET a = 's1', b = 's1'".formatted(table),
          s2,
          "UPDATE %s SET b = 's2', n = 2".formatted(table));
      cluster.assertEverywhere(table, "(1,s1,s2,2)");
    }
  }

  @Test
  void theLogKeepsTheLosingWrite() {
    String table = table("logged");
    cross(
        "s2",
        s1,
        "UPDATE " + table + " SET a = 'loser'",
        s2,
        "UPDATE " + table + " SET a = 'winner'");
    cluster.assertEverywhere(table, "(1,winner,b,0)");

    JsonNode log = cluster.hubcap("conflicts", "--table", table, "--json").succeeded().json();
    assertThat(log).hasSize(1);
    assertThat(log.get(0).toString())
        .contains("update/update", "latest", "\"loser\"", "\"winner\"", "\"s1\"", "\"s2\"");
    assertThat(cluster.hubcap("conflicts", "--table", table).succeeded().out())
        .contains(table, "loser", "winner", "latest");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      insert_insert   | INSERT INTO %s VALUES (2,'x','x',1)                             | INSERT INTO %s VALUES (2,'y','y',2) | (1,a,b,0) (2,y,y,2)
      update_delete   | UPDATE %s SET a = 'x'                                           | DELETE FROM %s                      |
      delete_update   | DELETE FROM %s                                                  | UPDATE %s SET a = 'y'               | (1,y,b,0)
      reinsert_update | DELETE FROM %1$s; INSERT INTO %1$s VALUES (1,'x','x',1)         | UPDATE %s SET a = 'y'               | (1,y,x,1)
      move_move       | UPDATE %s SET id = 2                                            | UPDATE %s SET id = 3                | (2,a,b,0) (3,a,b,0)
      move_insert     | UPDATE %s SET id = 2                                            | INSERT INTO %s VALUES (2,'y','y',2) | (2,y,y,2)
      update_truncate | UPDATE %s SET a = 'x'                                           | TRUNCATE %s                         |
      truncate_update | TRUNCATE %s                                                     | UPDATE %s SET a = 'y'               | (1,y,b,0)
      truncate_insert | TRUNCATE %s                                                     | INSERT INTO %s VALUES (2,'y','y',2) | (2,y,y,2)
      """)
  void theLaterWriteWinsInEitherOrderOfRouting(
      String name, String earlier, String later, String rows) {
    for (String first : List.of("s1", "s2")) {
      String table = table(name + "_" + first);
      cross(first, s1, earlier.formatted(table), s2, later.formatted(table));
      cluster.assertEverywhere(table, rows == null ? new String[0] : rows.split(" ", -1));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      earliest | s1  | a = 'x'          | a = 'y'          | (1,x,b,0)
      hub      | hub | a = 'x'          | a = 'y'          | (1,x,b,0)
      priority | s1  | a = 'x'          | a = 'y'          | (1,x,b,0)
      maximum  | s1  | n = 10           | n = 9            | (1,a,b,10)
      minimum  | s1  | n = -1           | n = 9            | (1,a,b,-1)
      whole    | s1  | a = 'x'          | b = 'y'          | (1,a,y,0)
      additive | s1  | n = n + 0.10     | n = n + 0.205    | (1,a,b,0.305)
      own      | s1  | a = 'x'          | a = 'y'          | (1,x+y,b,0)
      """)
  void aTablesRuleDecides(
      String name, String earlierNode, String earlier, String later, String row) {
    String table = table(name);
    cross(
        "s2",
        cluster.get(earlierNode),
        "UPDATE " + table + " SET " + earlier,
        s2,
        "UPDATE " + table + " SET " + later);
    cluster.assertEverywhere(table, row);
  }

  @Test
  void aWholeRowIsNeverMixedFromTwoWritesOnTheWay() {
    hub.execute(
        "CREATE TABLE clash.span (id int PRIMARY KEY, lo int, hi int, CHECK (lo <= hi)); INSERT INTO clash.span VALUES (1, 1, 10)");
    cluster.settle();
    cross("s1", s1, "UPDATE clash.span SET lo = 8", s2, "UPDATE clash.span SET hi = 5");
    cluster.assertEverywhere("clash.span", "(1,1,5)");
  }

  @Test
  void keysThatTheDatabaseTakesForOneAreOneRow() {
    hub.execute("CREATE TABLE clash.spelt (id numeric PRIMARY KEY, who text)");
    cluster.settle();
    cross(
        "s1",
        s1,
        "INSERT INTO clash.spelt VALUES (1.0, 's1')",
        s2,
        "INSERT INTO clash.spelt VALUES (1.00, 's2')");
    cluster.assertEverywhere("clash.spelt", "(1.00,s2)");
  }

  @Test
  void aDriftedSpokeDoesNotOverwriteTheHub() {
    String table = table("drifted");
    s1.executeLocally("UPDATE " + table + " SET b = 'drift'");
    s1.execute("UPDATE " + table + " SET a = 'meant'");

    cluster.assertEverywhere(table, "(1,meant,b,0)");
    assertThat(cluster.hubcap("conflicts", "--table", table, "--json").json().toString())
        .contains("trust-the-hub", "\"drift\"");
  }

  @Test
  void driftThatAChangeMeetsIsLoggedBeforeItIsOverwritten() {
    String table = table("met");
    s2.executeLocally("UPDATE " + table + " SET b = 'only on s2'");
    hub.execute("UPDATE " + table + " SET a = 'new'");

    cluster.assertEverywhere(table, "(1,new,b,0)");
    assertThat(cluster.hubcap("conflicts", "--table", table, "--json").json().toString())
        .contains("only on s2");
  }

  private static String table(String name) {
    String table = "clash." + name;
    hub.execute(
        "CREATE TABLE %1$s (id int PRIMARY KEY, a text, b text, n numeric); INSERT INTO %1$s VALUES (1, 'a', 'b', 0)"
            .formatted(table));
    cluster.settle();
    return table;
  }

  /** Both nodes write unaware of each other, and the named one's write is routed first. */
  private static void cross(
      String routedFirst, Node earlier, String earlierSql, Node later, String laterSql) {
    String held = routedFirst.equals(earlier.name()) ? later.name() : earlier.name();
    cluster.hubcap("pause", "propagation", "--all").succeeded();
    earlier.execute(earlierSql);
    later.execute(laterSql);
    cluster.hubcap("resume", "propagation", routedFirst).succeeded();
    cluster.hubcap("wait", "--node", routedFirst).succeeded();
    assertThat(cluster.status().at("/nodes/" + held + "/propagation/state").asText())
        .isEqualTo("paused");
    cluster.hubcap("resume", "propagation", "--all").succeeded();
  }
}
