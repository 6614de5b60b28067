package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Load;
import dev.hubcap.it.harness.Node;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A reader on a third node never sees half a transaction, nor an effect before its cause. */
class OrderIT {
  private static final int LINKS = 20;

  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Node s2 = cluster.get("s2");

  @Test
  void transactionsAppearWhole() {
    hub.execute(Load.tables("atomic"), "CREATE TABLE atomic_large (id int PRIMARY KEY, pad text)");
    cluster.settle();
    try (Load load = Load.start("atomic", List.of(hub, s1))) {
      s1.execute(
          "INSERT INTO atomic_large SELECT g, repeat('x', 500) FROM generate_series(1, 50000) g");
      watch(
          () -> {
            long rows = s2.number("SELECT count(*) FROM atomic_large");
            assertThat(rows).isIn(0L, 50_000L);
            assertThat(load.tornWriters(s2)).isZero();
            return rows > 0 && s2.number("SELECT min(n) FROM atomic_counter") > 50;
          });
      load.assertArrivedOnce(cluster);
    }
  }

  @Test
  void anEffectNeverComesBeforeItsCause() {
    hub.execute("CREATE TABLE chain (link int PRIMARY KEY)");
    cluster.settle();
    // A backlog from two origins is where an order by origin would show.
    cluster.hubcap("pause", "apply", "s2").succeeded();
    try {
      addLinks(1, LINKS / 2);
    } finally {
      cluster.hubcap("resume", "apply", "s2").succeeded();
    }
    CompletableFuture<Void> rest = CompletableFuture.runAsync(() -> addLinks(LINKS / 2 + 1, LINKS));
    watch(
        () -> {
          List<String> links = s2.query("SELECT link FROM chain ORDER BY link");
          assertThat(links)
              .isEqualTo(IntStream.rangeClosed(1, links.size()).mapToObj(String::valueOf).toList());
          return links.size() == LINKS || rest.isCompletedExceptionally();
        });
    rest.join();
    // Transaction ids show the order of commits, also of those that the reader missed.
    assertThat(
            s2.query(
                "SELECT FROM chain a JOIN chain b ON a.link < b.link AND age(a.xmin) < age(b.xmin)"))
        .isEmpty();
  }

  /** The hub and s1 take turns, and each adds a link only once it has the one before. */
  private void addLinks(int first, int last) {
    for (int link = first; link <= last; link++) {
      Node node = link % 2 == 0 ? hub : s1;
      int before = link - 1;
      watch(() -> node.number("SELECT count(*) FROM chain") == before);
      node.execute("INSERT INTO chain VALUES (" + link + ")");
    }
  }

  private static void watch(Supplier<Boolean> done) {
    await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(5)).until(done::get);
  }
}
