package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.Apicurio;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.FeedTap;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.it.harness.TopicTap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hubcap works with a registry that is not its own. */
@Tag("peers")
class ApicurioIT {
  @Test
  void rowsDdlAndFeedsGoThroughApicuriosConfluentApi() throws Exception {
    try (Apicurio apicurio = new Apicurio();
        Cluster cluster =
            new Cluster().node("hub", Servers.shared(18)).node("s1", Servers.shared(16))) {
      Node hub = cluster.get("hub");
      Node s1 = cluster.get("s1");
      hub.execute("CREATE TABLE prices (id int PRIMARY KEY, amount numeric(6,2))");
      cluster
          .settings("registry: { url: '%s' }\nfeeds: [public.prices]\n".formatted(apicurio.url()))
          .start();

      // The table's versions, and the feed's last two schemas, differ only in their properties.
      hub.execute("INSERT INTO prices VALUES (1, 1.5)");
      cluster.settle();
      s1.execute(
          "ALTER TABLE prices RENAME amount TO cost; INSERT INTO prices VALUES (2, 2.5)",
          "ALTER TABLE prices ALTER cost TYPE numeric(8,3)");

      cluster.assertEverywhere("prices", "(1,1.500)", "(2,2.500)");
      try (FeedTap feeds = new FeedTap(cluster);
          TopicTap tap = new TopicTap(cluster)) {
        feeds.settle();
        assertThat(feeds.read("public.prices"))
            .hasToString("[c 1|1.50, c 2|2.50, t, c 1|1.500, c 2|2.500]");
        assertThat(tap.topics()).doesNotContain("schemas");
      }
      cluster.hubcap("status").succeeded();
    }
  }
}
