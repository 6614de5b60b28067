package dev.hubcap.router;

import dev.hubcap.it.benchmark.Samples;
import dev.hubcap.router.conflict.ConfiguredRules;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.RouterCommand;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The router without Kafka: routes a transaction, takes in the markers, and forgets it. */
@State(Scope.Thread)
public class RoutingLoop implements SimulatedRouter.Output {
  @Param({"2", "32"})
  public int spokes;

  private final SchemaRegistry registry = new MemorySchemaRegistry();
  private final WireCodec<RoutedRecord> codec = new WireCodec<>(RoutedRecord.FORMAT, registry);
  private List<RouterCommand.Join> nodes;
  private SimulatedRouter router;
  private Chunk inserts;
  private long position;
  private long bytes;

  @Setup
  public void join() {
    Dictionary dictionary = new Dictionary(registry, "loop");
    inserts =
        Samples.captured("hub", 1, Samples.inserts(dictionary.register(Samples.TABLE), 0))
            .lastChunk();
    router =
        new SimulatedRouter(
            new SimulatedRouter.Storage(registry),
            this,
            dictionary,
            ConfiguredRules.defaults(),
            "",
            Chunk.TARGET_BYTES);
    nodes = Samples.joins(spokes);
    nodes.forEach(router::command);
  }

  @Benchmark
  @OperationsPerInvocation(Samples.ROWS)
  public long route() {
    Chunk next =
        new Chunk(new Commit(++position, 0, 0), null, 0, true, Samples.ROWS, inserts.changes());
    router.accept(new CaptureRecord("hub", 1, position - 1, List.of(next)));
    router.drain(Long.MAX_VALUE);
    Chunk marker =
        Samples.captured("s1", position, List.of(new Change.Marker(position))).lastChunk();
    nodes.stream()
        .skip(1)
        .forEach(
            spoke ->
                router.accept(new CaptureRecord(spoke.node(), 1, position - 1, List.of(marker))));
    router.drain(Long.MAX_VALUE);
    return bytes;
  }

  @Override
  public void toNode(String node, RoutedRecord record) {
    bytes += codec.encode(node, record).length;
  }

  @Override
  public void toJournal(RoutedRecord record) {
    toNode("journal", record);
  }

  @Override
  public void toConflicts(RoutedRecord record) {
    throw new IllegalStateException("Rows that were forgotten cannot conflict.");
  }
}
