package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import org.junit.jupiter.api.Test;

/** Rows that a node wrote under a table's old definition still apply. */
class OldRowsIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void afterRenamesAndDroppedAndAddedColumnsAlsoFromTheErrorQueue() {
    hub.execute(
        """
        CREATE SCHEMA older;
        CREATE TABLE older.keyed (gone int, id int PRIMARY KEY, a text, b text); INSERT INTO older.keyed VALUES (0, 1, 'a', 'b'), (0, 2, 'a', 'b');
        CREATE TABLE older.bag (gone int, n int); INSERT INTO older.bag VALUES (0, 1), (0, 2);
        CREATE TABLE older.emptied (n int); INSERT INTO older.emptied VALUES (1)
        """);
    cluster.settle();
    s2.executeLocally("ALTER TABLE older.bag ADD CONSTRAINT small CHECK (n < 9)");
    s1.execute(
        "INSERT INTO older.bag VALUES (0, 9); INSERT INTO older.keyed VALUES (0, 9, 'parked', 'b')");
    cluster.hubcap("wait").failed(1, "\"small\"");
    s2.executeLocally("ALTER TABLE older.bag DROP CONSTRAINT small");

    writeAtS1Before(
        """
        INSERT INTO older.keyed VALUES (0, 3, 'new', 'b'); UPDATE older.keyed SET gone = 1, a = 'changed' WHERE id = 1;
        DELETE FROM older.keyed WHERE id = 2; UPDATE older.bag SET n = 3 WHERE n = 2; TRUNCATE older.emptied
        """,
        """
        ALTER TABLE older.keyed DROP gone; ALTER TABLE older.bag DROP gone;
        ALTER TABLE older.keyed RENAME a TO c; ALTER TABLE older.keyed RENAME b TO a; ALTER TABLE older.keyed RENAME id TO number;
        ALTER TABLE older.keyed ADD gone int DEFAULT 5, ADD late int; ALTER TABLE older.keyed ALTER gone SET DEFAULT 6, ALTER late SET DEFAULT 7;
        ALTER TABLE older.keyed RENAME TO renamed; ALTER TABLE older.emptied RENAME TO keyed; ALTER SCHEMA older RENAME TO newer
        """);
    cluster.hubcap("wait").failed(1, "1 transaction is parked");
    cluster.hubcap("errors", "retry", "--all").succeeded();

    cluster.settle();
    for (Node node : cluster.nodes()) {
      assertThat(node.rows("newer.renamed"))
          .as(node.name())
          .containsExactly("(1,changed,b,5,)", "(3,new,b,5,)", "(9,parked,b,5,)");
      assertThat(node.rows("newer.bag")).containsExactly("(1)", "(3)", "(9)");
      assertThat(node.rows("newer.keyed")).isEmpty();
    }
  }

  @Test
  void butNotAfterAColumnOfTheKeyWasDropped() {
    hub.execute("CREATE TABLE rekeyed (id int PRIMARY KEY, n int)");
    cluster.settle();

    writeAtS1Before("INSERT INTO rekeyed VALUES (1, 1)", "ALTER TABLE rekeyed DROP id");

    cluster.hubcap("wait").failed(1, "2 transactions are parked", "its key had the column id");
    for (JsonNode parked : cluster.hubcap("errors", "list", "--json").json()) {
      cluster.hubcap("errors", "discard", parked.get("id").asText()).succeeded();
    }
    hub.execute("DROP TABLE rekeyed");
    cluster.settle();
  }

  /** The rows are written first, and are routed only once the other nodes have the DDL. */
  private void writeAtS1Before(String rows, String ddl) {
    cluster.hubcap("pause", "capture", "s1").succeeded();
    try {
      s1.execute(rows);
      hub.execute(ddl);
      assertThat(cluster.hubcap("wait", "--except", "s1").err()).doesNotContain("aborted");
    } finally {
      cluster.hubcap("resume", "capture", "s1").succeeded();
    }
  }
}
