package dev.hubcap.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.it.harness.HubcapProcess;
import dev.hubcap.it.harness.Replays;
import dev.hubcap.it.harness.Servers;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.archive.Archiver;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Undo of one huge DELETE in a small heap, and the speed of a job that applies redo. */
class UndoBenchmark {
  private static final int DELETED_ROWS = 5_000_000;
  private static final int ACCOUNTS = 100_000;
  private static final String CREATE =
      "CREATE TABLE accounts (id bigint PRIMARY KEY, balance integer, filler text)";
  private static final TableVersion TABLE =
      new TableVersion(
          new TableName("public", "accounts"),
          List.of(
              new Column("id", "bigint"),
              new Column("balance", "integer"),
              new Column("filler", "text")),
          List.of("id"));

  @Test
  void undo() throws IOException, InterruptedException {
    Path dir =
        archive(
            1, () -> IntStream.range(0, DELETED_ROWS).mapToObj(id -> change(1, row(id, 0), null)));
    Path script = Servers.newDirectory("undo").resolve("undo.sql");

    double writing =
        hubcap(script, "mine", "--dir", dir.toString(), "--undo", "--cascade", "--scn", "1");
    System.out.printf(
        "undo of %,d deleted rows in a 256 MB heap: a script of %,d MB in %.1f s%n",
        DELETED_ROWS, Files.size(script) >> 20, writing);

    try (Replays.Plain plain = new Replays.Plain(Servers.NEWEST)) {
      plain.node().execute(CREATE);
      long start = System.nanoTime();
      Replays.psql(plain.node(), script).succeeded();
      System.out.printf("psql ran it in %.1f s%n", secondsSince(start));
      assertThat(plain.node().number("SELECT count(*) FROM accounts")).isEqualTo(DELETED_ROWS);
    }
  }

  /**
   * Each transaction has one change: an insert for each account, and then two rounds of updates.
   */
  @Test
  void apply() throws IOException, InterruptedException {
    int changes = 3 * ACCOUNTS;
    Path dir =
        archive(
            changes,
            () ->
                IntStream.range(0, changes)
                    .mapToObj(
                        n ->
                            change(
                                n + 1,
                                n < ACCOUNTS ? null : row(n % ACCOUNTS, n / ACCOUNTS - 1),
                                row(n % ACCOUNTS, n / ACCOUNTS))));

    try (Replays.Plain plain = new Replays.Plain(Servers.NEWEST)) {
      plain.node().execute(CREATE);
      double seconds =
          hubcap(
              Servers.newDirectory("redo").resolve("out"),
              "mine",
              "--dir",
              dir.toString(),
              "--redo",
              "--apply",
              plain.url());
      System.out.printf(
          "redo --apply of %,d one-row transactions: %.1f s, %,.0f a second%n",
          changes, seconds, changes / seconds);
      assertThat(plain.node().number("SELECT sum(balance) FROM accounts")).isEqualTo(2L * ACCOUNTS);
    }
  }

  private static Path archive(long lastScn, Supplier<Stream<MinedChange>> changes) {
    Path dir = Servers.newDirectory("archive");
    try (Archiver archiver = Archiver.open(dir)) {
      archiver.append(
          new MemoryHistory(MemoryHistory.SHOP, new ScnRange(1, lastScn), changes), file -> {});
    }
    return dir;
  }

  private static MinedChange change(long scn, Row before, Row after) {
    return new MinedChange(
        new Transaction(scn, "hub", null, null, new Commit(scn, scn, scn)),
        null,
        new Change.RowChange(1, before, after),
        List.of(TABLE));
  }

  private static Row row(int id, int balance) {
    return Row.ofText(
        Integer.toString(id),
        Integer.toString(balance),
        Integer.toHexString(id + (1 << 28)).repeat(12));
  }

  /** Returns the seconds that it took, with the JVM's start. */
  private static double hubcap(Path output, String... arguments)
      throws IOException, InterruptedException {
    Path errors = output.resolveSibling("err");
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(HubcapProcess.home().resolve("hubcap").toString()),
                        Stream.of(arguments))
                    .toList())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());
    builder.environment().put("HUBCAP_JAVA_OPTS", "-Xmx256m");
    long start = System.nanoTime();
    int status = builder.start().waitFor();
    assertThat(status).as(Files.readString(errors)).isZero();
    return secondsSince(start);
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
