package dev.hubcap.it;

import static dev.hubcap.it.harness.Replays.mine;
import static dev.hubcap.it.harness.Replays.nextScn;
import static dev.hubcap.it.harness.Replays.psql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.RandomTables;
import dev.hubcap.it.harness.Replays.Plain;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Redo and then undo restore random tables exactly. {@code -Dreplay.seeds=100} runs more. */
class ReplayPropertyIT {
  private static final String HOSTILE_DEFAULTS =
      """
      ALTER DATABASE @ SET DateStyle = 'SQL, DMY'; ALTER DATABASE @ SET IntervalStyle = sql_standard;
      ALTER DATABASE @ SET TimeZone = 'Asia/Kathmandu'; ALTER DATABASE @ SET extra_float_digits = -5;
      ALTER DATABASE @ SET standard_conforming_strings = off; ALTER DATABASE @ SET backslash_quote = off;
      ALTER DATABASE @ SET client_encoding = SJIS; ALTER DATABASE @ SET bytea_output = escape; ALTER DATABASE @ SET array_nulls = off;
      ALTER DATABASE @ SET xmloption = document; ALTER DATABASE @ SET quote_all_identifiers = on;
      ALTER DATABASE @ SET search_path = information_schema; ALTER DATABASE @ SET transform_null_equals = on
      """;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("replay.seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void redoThenUndoRestoresEveryValue(long seed) {
    Cluster cluster = Cluster.shared();
    Node origin = cluster.get("s2");
    String schema = "random" + seed;
    RandomTables tables = new RandomTables(schema, seed);
    List<String> citext =
        origin.query(
            "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'citext'");
    long created = nextScn(cluster);
    try (Plain byScript = new Plain(seed % 2 == 0 ? 18 : 14);
        Plain byJob = new Plain(16)) {
      origin.execute(
          tables.create(citext.isEmpty() ? schema : citext.get(0)).toArray(String[]::new));
      long mutated = nextScn(cluster);
      List<String> before = contents(origin, schema);
      origin.execute(tables.mutate(60).toArray(String[]::new));
      cluster.settle();
      List<String> after = contents(origin, schema);
      assertThat(after).isNotEqualTo(before);
      for (Node copy : List.of(byScript.node(), byJob.node())) {
        copy.execute(HOSTILE_DEFAULTS.replace("@", copy.database()));
      }

      String redo = mine(cluster, "--redo", "--since", created).succeeded().out();
      assertThat(psql(byScript.node(), redo).succeeded().out()).as("what psql said").isEmpty();
      assertThat(
              mine(cluster, "--redo", "--since", created, "--apply", byJob.url()).succeeded().err())
          .isEmpty();

      String undo = mine(cluster, "--undo", "--since", mutated).succeeded().out();
      for (Node node : List.of(byScript.node(), byJob.node(), cluster.get("hub"))) {
        assertThat(contents(node, schema)).as("after redo at %s", node.database()).isEqualTo(after);
        psql(node, undo).succeeded();
        assertThat(contents(node, schema))
            .as("after undo at %s", node.database())
            .isEqualTo(before);
      }
      cluster.settle();
      assertThat(contents(origin, schema)).as("once the undo has replicated").isEqualTo(before);
    } finally {
      origin.execute("DROP SCHEMA " + schema + " CASCADE");
      cluster.settle();
    }
  }

  private static List<String> contents(Node node, String schema) {
    List<String> queries =
        node.query(
            "SELECT format('SELECT ROW(%%L, r.*)::text FROM %%s r', relname, oid::regclass) FROM pg_class WHERE relkind = 'r' AND relnamespace = '%s'::regnamespace"
                .formatted(schema));
    List<String> rows = new ArrayList<>(node.query(String.join(" UNION ALL ", queries)));
    rows.sort(null);
    return rows;
  }
}
