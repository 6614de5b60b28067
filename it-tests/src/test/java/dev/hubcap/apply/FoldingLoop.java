package dev.hubcap.apply;

import dev.hubcap.databases.TableWriter;
import dev.hubcap.it.benchmark.Samples;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.Chunk;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Apply without a database: reads a chunk of updates, five to a row, and folds them. */
@State(Scope.Thread)
public class FoldingLoop implements TableWriter.Keyed {
  private static final int KEYS = 100;

  private final List<Row> found =
      IntStream.range(0, KEYS).mapToObj(id -> Samples.row(id, 0)).toList();
  private final Chunk updates =
      Samples.captured(
              "hub",
              1,
              IntStream.range(0, 5 * KEYS)
                  .<Change>mapToObj(
                      n ->
                          new Change.RowChange(
                              1,
                              Samples.row(n % KEYS, n / KEYS),
                              Samples.row(n % KEYS, n / KEYS + 1)))
                  .toList())
          .lastChunk();
  private int written;

  @Benchmark
  @OperationsPerInvocation(5 * KEYS)
  public int fold() {
    Run run = new Run(1, Samples.TABLE);
    new ChangeReader().read(updates).forEach(change -> run.add(1, change));
    return run.writeTo(this).size() + written;
  }

  @Override
  public List<Row> lock(Collection<Row> keys) {
    return found;
  }

  @Override
  public void write(Writes writes) {
    written += writes.updates().size();
  }

  @Override
  public void writeByReplacing(Writes writes) {
    write(writes);
  }

  @Override
  public boolean mayRepeatOnTheWay(Writes writes) {
    return false;
  }

  @Override
  public boolean attempt(Runnable writing) {
    writing.run();
    return true;
  }
}
