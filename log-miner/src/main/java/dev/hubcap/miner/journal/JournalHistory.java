package dev.hubcap.miner.journal;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableVersion;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The journal, with each transaction's conflicts after its changes. */
public final class JournalHistory implements History {
  private final Identity identity;
  private final RoutedLog journal;
  private final RoutedLog conflicts;
  private final Versions versions;
  private final Instant keptSince;
  private final ScnRange held;
  private @Nullable Renames renames;

  /** The dictionary. */
  public interface Versions {
    TableVersion version(int id);

    /** Empty where the registry cannot list them. */
    Optional<List<TableVersion>> all();
  }

  /**
   * Takes over both logs.
   *
   * @param lastScn the router's last SCN, of the same moment as the logs' own
   * @param keptSince retention has removed nothing that was routed after this
   */
  public JournalHistory(
      Identity identity,
      long lastScn,
      RoutedLog journal,
      RoutedLog conflicts,
      Versions versions,
      Instant keptSince) {
    this.identity = identity;
    this.journal = journal;
    this.conflicts = conflicts;
    this.versions = versions;
    this.keptSince = keptSince;
    // Each topic ages by itself, and history is whole only where both are.
    this.held =
        new ScnRange(
            Math.max(LogCursor.lastGone(journal), LogCursor.lastGone(conflicts)) + 1, lastScn);
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public ScnRange held() {
    return held;
  }

  @Override
  public long latestCommitBefore() {
    if (held.first() == 1) {
      return Long.MIN_VALUE;
    }
    // Retention may have been shorter once, so the oldest change has a say too.
    MinedChange oldest = read(Span.ALL).next();
    return Math.max(
        Transaction.micros(keptSince),
        oldest == null ? Long.MIN_VALUE : oldest.transaction().commit().timeMicros() - 1);
  }

  @Override
  public Renames renames() {
    if (renames == null) {
      renames = versions.all().map(Renames::among).orElseGet(this::renamesInJournal);
    }
    return renames;
  }

  private Renames renamesInJournal() {
    Renames found = new Renames(List.of());
    read(Span.ALL).forEach(found::note);
    return found;
  }

  @Override
  public ChangeStream read(Span span) {
    span.requireWithin(this, "The journal");
    long first = Math.max(span.firstScn(), held.first());
    long last = Math.min(span.lastScn(), held.last());
    return first > last ? () -> null : new Merged(span.and(Span.of(first, last)));
  }

  private final class Merged implements ChangeStream {
    private final Span span;
    private final LogCursor changes;
    private final LogCursor outcomes;
    private Iterator<MinedChange> ready = Collections.emptyIterator();

    Merged(Span span) {
      this.span = span;
      this.changes = new LogCursor(journal, span.firstScn(), versions::version);
      this.outcomes = new LogCursor(conflicts, span.firstScn(), versions::version);
    }

    @Override
    public @Nullable MinedChange next() {
      while (!ready.hasNext()) {
        LogCursor earlier = changes.scn() <= outcomes.scn() ? changes : outcomes;
        if (earlier.scn() > span.lastScn()) {
          return null;
        }
        ready = earlier.take(span).iterator();
      }
      return ready.next();
    }
  }

  @Override
  public void close() {
    journal.close();
    conflicts.close();
  }
}
