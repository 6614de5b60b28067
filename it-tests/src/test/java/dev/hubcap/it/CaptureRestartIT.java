package dev.hubcap.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.Load;
import dev.hubcap.it.harness.Node;
import dev.hubcap.it.harness.TopicTap;
import dev.hubcap.it.harness.Worker;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever offset Connect has stored, capture loses and repeats nothing when it starts again. */
class CaptureRestartIT {
  private static final String POSITION = "SELECT pg_current_wal_insert_lsn() - '0/0'";

  private final Cluster cluster = Cluster.shared();
  private final Node hub = cluster.get("hub");
  private final Node s1 = cluster.get("s1");
  private final Worker worker = new Worker(cluster);
  private final String offsets = worker.pathOf("capture", "s1") + "/offsets";

  @Test
  void fromEveryKindOfOffset() {
    hub.execute(Load.tables("restart"), "CREATE TABLE restart_large (id int, pad text)");
    cluster.settle();
    long stale = s1.number(POSITION);
    try (Load load = Load.start("restart", List.of(s1, s1));
        TopicTap tap = new TopicTap(cluster)) {
      restart(load, () -> {});
      restart(load, () -> worker.send("DELETE", offsets, ""));
      restart(load, () -> store(stale));
      // This heartbeat, like all since the stop, was never captured.
      restart(load, () -> store(s1.number("SELECT hubcap.heartbeat()")));

      cluster.hubcap("pause", "capture", "s1").succeeded();
      long sent = tap.end("capture.s1");
      long begin = s1.number(POSITION);
      s1.execute(
          "INSERT INTO restart_large SELECT g, repeat('x', 1000) FROM generate_series(1, 40000) g");
      long inside = (begin + s1.number(POSITION)) / 2;
      worker.send("PUT", worker.pathOf("capture", "s1") + "/resume", "");
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> tap.end("capture.s1") > sent + 5);
      restart(load, () -> store(inside));

      load.assertArrivedOnce(cluster);
    }
    cluster.assertEqualTo(s1, "restart_large");
  }

  @Test
  void anOffsetBeyondTheLogMeansARestoredDatabase() {
    worker.stop("capture", "s1");
    store(s1.number(POSITION) + (1L << 40));
    try {
      worker.send("PUT", worker.pathOf("capture", "s1") + "/resume", "");
      assertThat(cluster.awaitState("capture", "s1", "aborted").path("lastError").asText())
          .startsWith("The log of node s1 ends before what was already captured");
      cluster.hubcap("resume", "capture", "s1").failed(1, "the database was restored");
    } finally {
      worker.stop("capture", "s1");
      worker.send("DELETE", offsets, "");
      cluster.hubcap("resume", "capture", "s1").succeeded();
    }
    cluster.settle();
  }

  private void restart(Load load, Runnable whileStopped) {
    worker.stop("capture", "s1");
    load.awaitCommits(3);
    whileStopped.run();
    cluster.hubcap("resume", "capture", "s1").succeeded();
    cluster.settle();
  }

  private void store(long position) {
    worker.send(
        "PATCH",
        offsets,
        "{\"offsets\":[{\"partition\":{\"node\":\"s1\"},\"offset\":{\"position\":%d}}]}"
            .formatted(position));
    assertThat(worker.get(offsets)).contains(Long.toString(position));
  }
}
