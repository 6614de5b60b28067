package dev.hubcap.miner;

import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** History for tests, from a list or made as it is read. */
public record MemoryHistory(Identity identity, ScnRange held, Supplier<Stream<MinedChange>> changes)
    implements History {
  public static final Identity SHOP = new Identity("shop", "journal-1");

  /** Holds every SCN from 1 to the last change's. */
  public static MemoryHistory of(List<MinedChange> changes) {
    long last = changes.isEmpty() ? 0 : changes.get(changes.size() - 1).scn();
    return new MemoryHistory(SHOP, new ScnRange(1, last), changes::stream);
  }

  @Override
  public long latestCommitBefore() {
    return Long.MIN_VALUE;
  }

  @Override
  public Renames renames() {
    return Renames.among(
        changes.get().flatMap(change -> change.tables().stream()).distinct().toList());
  }

  @Override
  public ChangeStream read(Span span) {
    span.requireWithin(this, "The history");
    Iterator<MinedChange> rest =
        changes.get().filter(change -> span.contains(change.transaction())).iterator();
    return () -> rest.hasNext() ? rest.next() : null;
  }

  @Override
  public void close() {}
}
