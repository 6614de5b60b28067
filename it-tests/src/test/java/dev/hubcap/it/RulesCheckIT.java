package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Servers;
import org.junit.jupiter.api.Test;

/** Init checks the conflict rules against the hub's catalog, before it installs anything. */
class RulesCheckIT {
  @Test
  void rulesThatDoNotFitAreRefusedAndTheRestPass() {
    try (Cluster cluster =
        new Cluster().node("hub", Servers.shared(14)).node("s1", Servers.shared(14))) {
      cluster
          .get("hub")
          .execute(
              "CREATE TABLE a (id int PRIMARY KEY, n numeric(9,2), f real, at timestamptz(3), doc jsonb, twice int GENERATED ALWAYS AS (id * 2) STORED)",
              "CREATE TABLE parts (id int NOT NULL UNIQUE, n bigint) PARTITION BY RANGE (id)",
              "CREATE TABLE parts_1 PARTITION OF parts DEFAULT",
              "CREATE TABLE bag ()");

      cluster
          .settings(
              """
              conflicts:
                - { table: public.a, additive: [id, f, twice], resolve: maximum, by: doc }
                - { table: public.parts, additive: [n] }
              """)
          .hubcap("init", "--dry-run")
          .failed(
              1,
              "column id of public.a is part of the key",
              "column f of public.a has type real",
              "public.a has no column twice",
              "column doc of public.a has type jsonb",
              "public.parts is partitioned",
              "5 problems");

      cluster.settings(
          """
          conflicts:
            - { table: public.a, additive: [n], resolve: maximum, by: at }
            - { table: public.parts_*, additive: [n] }
            - { table: public.bag, resolve: hub }
            - { table: public.later, resolve: hub }
          """);
      assertThat(cluster.hubcap("init", "--dry-run").succeeded().err())
          .contains("public.bag has no key", "public.later matches no replicated table")
          .doesNotContain("public.parts");

      cluster
          .settings("conflicts: [{ table: public.a, resolver: my.Own, jar: absent.jar }]")
          .hubcap("init", "--dry-run")
          .failed(2, "absent.jar: there is no such file");
    }
  }
}
