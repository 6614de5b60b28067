package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.SqlCase;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every value arrives exactly, in the stream and in the first copy. */
class ValuesIT {
  @ParameterizedTest(name = "{0} from {1}")
  @CsvSource({
    "types, s2",
    "nested, s1",
    "keys, s2",
    "names, hub",
    "partitions, s1",
    "01-unchanged-toast, s1",
    "02-special-numbers, s2",
    "04-interval-and-time, hub",
    "07-bit-and-money, s1",
    "09-bytea-and-text, s2",
    "10-null-versus-default, hub",
    "12-no-primary-key, s1",
    "14-unique-swap, s2",
    "15-generated-and-identity, hub",
    "17-foreign-keys, s1",
    "18-triggers-once, s2",
    "26-rows-over-1mb, hub"
  })
  void aCaseReplicates(String name, String writer) {
    Cluster cluster = Cluster.shared();
    SqlCase.named(name).assertReplicatesFrom(cluster, cluster.get(writer));
  }

  @Test
  void aHugeTransactionWithASavepointReplicates() {
    Cluster cluster = Cluster.shared();
    SqlCase.named("27-huge-transaction").assertReplicatesFrom(cluster, cluster.get("s1"));
  }

  /** A hub that has run every case before init, and nodes whose defaults spell values otherwise. */
  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class WithOddDefaults {
    private final Cluster cluster =
        new Cluster().node("hub", Servers.shared(Servers.NEWEST)).node("s1", Servers.shared(14));
    private final Node hub = cluster.get("hub");
    private final Node s1 = cluster.get("s1");

    Stream<String> cases() {
      return Stream.of(
          "types",
          "nested",
          "keys",
          "names",
          "partitions",
          "create",
          "columns",
          "retype",
          "renames",
          "01-unchanged-toast",
          "02-special-numbers",
          "04-interval-and-time",
          "06-enum-domain-range",
          "07-bit-and-money",
          "09-bytea-and-text",
          "10-null-versus-default",
          "12-no-primary-key",
          "14-unique-swap",
          "15-generated-and-identity",
          "17-foreign-keys",
          "18-triggers-once",
          "20-ddl-batches-and-blocks",
          "22-volatile-defaults",
          "24-index-concurrently",
          "25-rename-and-drop",
          "26-rows-over-1mb",
          "27-huge-transaction");
    }

    @BeforeAll
    void copyTheHub() {
      cases().map(SqlCase::named).forEach(each -> each.runOn(hub));
      setDefaults(
          hub,
          "DateStyle = 'SQL, DMY'",
          "TimeZone = 'Asia/Kathmandu'",
          "IntervalStyle = sql_standard",
          "bytea_output = escape",
          "extra_float_digits = -5",
          "search_path = case_types, case_types_hub, public",
          "quote_all_identifiers = on");
      setDefaults(
          s1,
          "DateStyle = 'German, MDY'",
          "TimeZone = 'America/New_York'",
          "IntervalStyle = iso_8601",
          "extra_float_digits = 0",
          "search_path = case_types_s1",
          "array_nulls = off",
          "xmloption = document",
          "standard_conforming_strings = off",
          "default_transaction_isolation = serializable");
      cluster.start();
    }

    @AfterAll
    void stop() {
      cluster.close();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theFirstCopyIsExact(String name) {
      SqlCase.named(name).assertSameEverywhere(cluster, hub);
    }

    @Test
    void theStreamIsExactBothWays() {
      for (Node writer : cluster.nodes()) {
        SqlCase.named("types").again(writer.name()).assertReplicatesFrom(cluster, writer);
      }
    }

    @Test
    void valuesThatDdlComputesDoNotFollowTheSessionsSettings() {
      hub.execute(
          "CREATE TABLE public.made AS SELECT interval '-1 day -02:00' AS span, 0.1::float8 + 0.2 AS sum",
          "ALTER TABLE public.made ADD at timestamptz DEFAULT '2025-02-03 04:05', ADD ratio float8 DEFAULT 1 / 3::float8");

      cluster.assertEqualTo(hub, "made");
      assertThat(s1.rows("made"))
          .singleElement()
          .asString()
          .contains("-1 days -02:00:00", "0.30000000000000004", "0.3333333333333333");
    }

    @Test
    void theCasesCoverEveryBuiltInType() {
      List<String> uncovered =
          hub.query(
              """
              SELECT typname FROM pg_type t
              WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype NOT IN ('p', 'c')
                AND NOT EXISTS (SELECT FROM pg_type WHERE typarray = t.oid)
                AND NOT ARRAY[oid, typarray] <@ ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = 'case_types.keyed'::regclass)
              """);

      // The server accepts no text for these, so no application can write one.
      assertThat(uncovered)
          .containsExactlyInAnyOrder(
              "gtsvector",
              "pg_brin_bloom_summary",
              "pg_brin_minmax_multi_summary",
              "pg_dependencies",
              "pg_mcv_list",
              "pg_ndistinct",
              "pg_node_tree");
    }

    private void setDefaults(Node node, String... settings) {
      node.execute(
          Stream.of(settings)
              .map(setting -> "ALTER DATABASE " + node.database() + " SET " + setting)
              .toArray(String[]::new));
    }
  }
}
