package dev.hubcap.it.benchmark;

import static dev.hubcap.miner.Samples.minute;
import static dev.hubcap.miner.Samples.transaction;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Outcome;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.archive.Archiver;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Searches an archive through {@code ./hubcap}, in a heap of 128 MB. Each figure includes the start
 * of the JVM.
 */
class MiningBenchmark {
  private static final int CHANGES = Integer.getInteger("mining.changes", 3_000_000);
  private static final int RUNS = Integer.getInteger("mining.runs", 3);
  private static final TableVersion TABLE =
      new TableVersion(
          new TableName("public", "bulk"),
          List.of(
              new TableVersion.Column("id", "bigint"),
              new TableVersion.Column("n", "integer"),
              new TableVersion.Column("body", "text"),
              new TableVersion.Column("at", "timestamp with time zone")),
          List.of("id"));

  private final Figures figures = new Figures();
  @TempDir Path dir;

  @Test
  void measure() {
    Random random = new Random(1);
    try (Archiver archiver = Archiver.open(dir)) {
      archiver.append(
          new MemoryHistory(
              MemoryHistory.SHOP,
              new ScnRange(1, CHANGES / 10 + 1L),
              () -> IntStream.range(0, CHANGES).mapToObj(index -> change(index, random))),
          written -> {});
    }
    for (int run = 0; run < RUNS; run++) {
      search("by key", "id=1235", "--table", "bulk", "--key", "1235");
      search("by row condition", "id=1235", "--where", "new.n = 1235 AND body LIKE '%_'");
      search("--summary", "public.bulk", "--summary");
      search(
          "--query", "UPDATE", "--query", "SELECT operation, sum(bytes) FROM changes GROUP BY 1");
    }
    System.out.println(figures.table());
  }

  private void search(String name, String expected, String... options) {
    List<String> command =
        Stream.concat(Stream.of("mine", "--dir", dir.toString()), Stream.of(options)).toList();
    long start = System.nanoTime();
    Outcome outcome =
        HubcapProcess.start(Map.of("HUBCAP_JAVA_OPTS", "-Xmx128m"), command).outcome();
    figures.add(
        "changes/s from files, " + name, "Hubcap", CHANGES * 1e9 / (System.nanoTime() - start));
    assertThat(outcome.succeeded().out()).contains(expected);
  }

  /** Inserts and updates in turn, ten to a transaction, with 100 random characters in each row. */
  private static MinedChange change(int index, Random random) {
    byte[] bytes = new byte[50];
    random.nextBytes(bytes);
    String id = Integer.toString(index);
    String body = HexFormat.of().formatHex(bytes);
    String time = "2026-03-01 12:00:00.%06d+00".formatted(random.nextInt(1_000_000));
    long scn = index / 10 + 1L;
    return new MinedChange(
        transaction(scn, minute(0) + scn * 50_000),
        null,
        new Change.RowChange(
            1,
            index % 2 == 0 ? null : Row.ofText(id, "0", body, time),
            Row.ofText(id, id, body, time)),
        List.of(TABLE));
  }
}
