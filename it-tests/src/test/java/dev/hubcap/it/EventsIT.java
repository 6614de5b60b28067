package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A published event reaches each other node once, after its transaction's rows. */
class EventsIT {
  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void committedEventsReachTheOtherInboxesInOrderAndEqualOnesAreNotFolded() {
    s1.execute(
        "SELECT hubcap.publish('in.same', 'x'), hubcap.publish('in.same', 'x')",
        "BEGIN; SELECT hubcap.publish('in.undone', 'x'); ROLLBACK",
        "BEGIN; SAVEPOINT s; SELECT hubcap.publish('in.undone', 'x'); ROLLBACK TO s; SELECT hubcap.publish('in.null', NULL); COMMIT",
        "SELECT hubcap.publish('in.json', '{\"a\":1}'::json), hubcap.publish('in.json', '{\"a\":1}'::jsonb)",
        "SELECT hubcap.publish('in.text', E'é\\t\"{,}\\\\'), hubcap.publish('large', repeat('x', 2000000))");
    s1.executeLocally("SELECT hubcap.publish('in.tagged', 'x')");
    assertThatThrownBy(() -> s1.execute("SELECT hubcap.publish('', 'x')"))
        .hasMessageContaining("1 to 200 characters");
    assertThatThrownBy(() -> s1.execute("SELECT hubcap.publish('x', repeat('x', 9000000))"))
        .hasMessageContaining("at most 8 MB");
    cluster.settle();

    String inbox =
        "SELECT origin, type, payload FROM hubcap.inbox WHERE type LIKE 'in.%' ORDER BY id";
    assertThat(s1.query(inbox)).isEmpty();
    for (Node node : List.of(hub, s2)) {
      assertThat(node.query(inbox))
          .containsExactly(
              "s1|in.same|x",
              "s1|in.same|x",
              "s1|in.null|null",
              "s1|in.json|{\"a\":1}",
              "s1|in.json|{\"a\": 1}",
              "s1|in.text|é\t\"{,}\\");
      assertThat(
              node.query(
                  "SELECT length(payload), scn > 0, age(now(), committed_at) < '10 min' FROM hubcap.inbox WHERE type = 'large'"))
          .containsExactly("2000000|t|t");
    }
  }

  @Test
  void aHandlerSeesItsTransactionsRowsAndOneThatFailsGetsTheEventOnceOnRetry() {
    String owner = cluster.name() + "_handler";
    hub.execute("CREATE TABLE announced (id int PRIMARY KEY)");
    cluster.settle();
    s1.execute("CREATE ROLE " + owner);
    s1.executeLocally(
        """
        CREATE SCHEMA heard AUTHORIZATION %1$s; GRANT SELECT ON announced TO %1$s; SET LOCAL ROLE %1$s;
        CREATE UNLOGGED TABLE heard.log (n serial, line text CONSTRAINT liked CHECK (line NOT LIKE 'bad%%'));
        CREATE FUNCTION heard.take(type text, payload text, origin text, scn bigint, committed_at timestamptz) RETURNS void
        LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO log (line) SELECT concat_ws(' ', type, origin, current_user, count(*)) FROM announced WHERE id = payload::int;
          PERFORM hubcap.publish('echo', payload);
        END $$
        """
            .formatted(owner));
    try {
      cluster.settings("s1", "on-event: heard.nothing");
      assertThat(cluster.hubcap("init").err()).contains("heard.nothing(type text, payload text");
      cluster.settings("s1", "on-event: heard.take").hubcap("init").succeeded();
      cluster.hubcap("pause", "apply", "s1").succeeded();
      s2.execute(
          "INSERT INTO announced VALUES (1); SELECT hubcap.publish('brief', '1')",
          "DELETE FROM announced",
          "INSERT INTO announced VALUES (2); SELECT hubcap.publish('good', '2'), hubcap.publish('bad', '2')");
      cluster.hubcap("resume", "apply", "s1").succeeded();

      cluster.hubcap("wait").failed(1, "1 transaction is parked", "\"liked\"");
      assertThat(s1.rows("announced")).isEmpty();
      cluster.hubcap("errors", "retry", "--all").failed(1, "\"liked\"");
      s1.executeLocally("ALTER TABLE heard.log DROP CONSTRAINT liked");
      cluster.hubcap("errors", "retry", "--all").succeeded();

      cluster.assertEverywhere("announced", "(2)");
      assertThat(s1.query("SELECT line FROM heard.log ORDER BY n"))
          .containsExactly(
              "brief s2 " + owner + " 1", "good s2 " + owner + " 1", "bad s2 " + owner + " 1");
      assertThat(hub.query("SELECT type FROM hubcap.inbox WHERE type IN ('echo', 'bad')"))
          .containsExactly("bad");
    } finally {
      s1.executeLocally("DROP OWNED BY " + owner + " CASCADE");
      cluster.settings("s1", "").hubcap("init").succeeded();
    }
  }
}
