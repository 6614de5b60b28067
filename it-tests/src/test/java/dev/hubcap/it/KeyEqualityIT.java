package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.databases.postgres.TableHistory;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key column says which of its texts are one key, or its table is refused. */
class KeyEqualityIT {
  private static final Node HUB = Cluster.shared().get("hub");

  @BeforeAll
  static void makeTypes() {
    HUB.execute(
        "CREATE EXTENSION IF NOT EXISTS citext",
        "CREATE SCHEMA equality",
        "CREATE EXTENSION IF NOT EXISTS cube SCHEMA equality",
        "CREATE DOMAIN equality.amount AS numeric",
        "CREATE DOMAIN equality.price AS equality.amount",
        "CREATE DOMAIN equality.email AS citext",
        "CREATE TYPE equality.exact_pair AS (a int, b varchar)",
        "CREATE TYPE equality.loose_pair AS (a int, b equality.price)",
        "CREATE COLLATION equality.blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
  }

  @ParameterizedTest
  @CsvSource({
    "bigint, EXACT",
    "varchar(9), EXACT",
    "int[], EXACT",
    "datemultirange, EXACT",
    "equality.exact_pair, EXACT",
    "real, NUMBER",
    "equality.price, NUMBER",
    "char(3), PADDED",
    "equality.email, CASELESS_ASCII"
  })
  void theDictionaryGetsAKeysEquality(String type, Equality expected) {
    HUB.execute("CREATE TABLE equality.keyed (k " + type + " PRIMARY KEY)");
    String shape =
        HUB.query("SELECT shape FROM hubcap.table_version WHERE relid = 'equality.keyed'::regclass")
            .get(0);
    HUB.execute("DROP TABLE equality.keyed");

    TableHistory history = new TableHistory();
    history.add(Row.ofText("1", "0/1", shape));
    assertThat(history.at(1, 1).orElseThrow().version().columns().get(0).equality())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "interval",
        "jsonb",
        "text COLLATE equality.blind",
        "numeric[]",
        "numrange",
        "equality.loose_pair",
        "equality.cube"
      })
  void theEventTriggerRefusesAKeyThatTextCannotTell(String type) {
    assertThatThrownBy(
            () -> HUB.execute("CREATE TABLE equality.refused (k " + type + " PRIMARY KEY)"))
        .hasMessageContainingAll("key column k of table equality.refused", "replicate.exclude");
  }

  @Test
  void initRefusesSuchAKeyUntilTheTableHasAnother() {
    try (Cluster cluster =
        new Cluster().node("hub", Servers.shared(14)).node("s1", Servers.shared(14))) {
      cluster.get("hub").execute("CREATE TABLE plan (period interval PRIMARY KEY)");

      Outcome refused = cluster.hubcap("init", "--dry-run");

      assertThat(refused.status()).isNotZero();
      assertThat(refused.err())
          .contains("public.plan has the key column period of type interval", "unique key");
      cluster.get("hub").execute("ALTER TABLE plan ADD id serial UNIQUE");
      cluster.hubcap("init", "--dry-run").succeeded();
    }
  }
}
