package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.RoutedRecord;
import dev.hubcap.schemas.records.RouterCommand;
import dev.hubcap.schemas.records.RouterState;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The real router on a disk in memory, for tests outside its package. */
public final class SimulatedRouter {
  private final Storage storage;
  private final Supplier<Router> start;
  private Router router;

  /** Where routed records go. */
  public interface Output {
    void toNode(String node, RoutedRecord record);

    void toJournal(RoutedRecord record);

    void toConflicts(RoutedRecord record);
  }

  /** One router after another uses it, since a new store takes longer than a whole history. */
  public static final class Storage implements Disk {
    private final Map<WindowKey, byte[]> values = new HashMap<>();
    private final RouterStore store;

    public Storage(SchemaRegistry registry) {
      store = new RouterStore(this, new Topics("simulation"), registry);
    }

    @Override
    public byte[] get(byte[] key) {
      return values.get(new WindowKey(key));
    }

    @Override
    public void put(byte[] key, byte[] value) {
      values.compute(new WindowKey(key), (unused, old) -> value);
    }
  }

  /** Takes the name of a protocol rule to leave out; any other text leaves out none. */
  public SimulatedRouter(
      Storage storage,
      Output output,
      Dictionary dictionary,
      ConflictRules rules,
      String without,
      int chunkBytes) {
    Set<ProtocolRule> protocol = EnumSet.allOf(ProtocolRule.class);
    protocol.removeIf(rule -> rule.name().equals(without));
    storage.values.clear();
    this.storage = storage;
    this.start =
        () -> new Router(storage.store, adapt(output), dictionary, rules, protocol, chunkBytes);
    this.router = start.get();
  }

  public static List<String> protocolRules() {
    return Arrays.stream(ProtocolRule.values()).map(ProtocolRule::name).toList();
  }

  public void command(RouterCommand command) {
    router.command(command, 0);
  }

  public void accept(CaptureRecord record) {
    if (router.accept(record) instanceof Intake.Gap gap) {
      throw new IllegalStateException("The router sees a gap: " + gap.reason());
    }
  }

  public boolean hasWork() {
    return router.hasWork();
  }

  public void drain(long budgetBytes) {
    router.drain(budgetBytes);
  }

  public RouterState state() {
    return router.state();
  }

  /** Input, disk and output commit as one, so a crash always falls between two calls. */
  public void crash() {
    storage.store.save(router.state());
    router = start.get();
  }

  /** The keys on disk but for the state and the tables' counts of truncations, which stay. */
  public List<String> leftOnDisk() {
    return storage.values.keySet().stream()
        .map(key -> new String(key.bytes(), ISO_8859_1))
        .filter(key -> !key.equals("state") && !key.startsWith("T"))
        .toList();
  }

  private static RouterOutput adapt(Output output) {
    return new RouterOutput() {
      @Override
      public int toNode(String node, RoutedRecord record) {
        output.toNode(node, record);
        return 0;
      }

      @Override
      public void toJournal(RoutedRecord record) {
        output.toJournal(record);
      }

      @Override
      public void toConflicts(RoutedRecord record) {
        output.toConflicts(record);
      }
    };
  }
}
