package dev.hubcap.miner.archive;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.records.Commit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the next file takes over from those before it.
 *
 * @param latestCommit of all that came before it, in microseconds
 * @param last the last transaction that has changes in the archive
 */
record Lineage(
    Identity identity,
    long archiveFirstScn,
    long nextScn,
    long latestCommit,
    @Nullable Transaction last,
    Renames renames) {

  static Lineage beginning(History source) {
    long first = source.held().first();
    return new Lineage(
        source.identity(), first, first, source.latestCommitBefore(), null, new Renames(List.of()));
  }

  /** Reads the file whole, since the journal may still hold what a damaged one has lost. */
  static Lineage after(ArchiveFile newest) {
    Manifest manifest = newest.manifest();
    Lineage lineage =
        new Lineage(
            manifest.identity(),
            manifest.archiveFirstScn(),
            0,
            manifest.latestCommitBefore(),
            null,
            new Renames(manifest.renames()));
    long latest = Long.MIN_VALUE;
    Transaction last = null;
    try (ChangeStream changes = newest.changes()) {
      for (MinedChange change = changes.next(); change != null; change = changes.next()) {
        latest = Math.max(latest, change.transaction().commit().timeMicros());
        last = change.transaction();
      }
    }
    return lineage.past(newest.name().scns(), latest, last);
  }

  Lineage past(ScnRange scns, long latestMicros, @Nullable Transaction newLast) {
    return new Lineage(
        identity,
        archiveFirstScn,
        scns.last() + 1,
        Math.max(latestCommit, latestMicros),
        newLast,
        renames);
  }

  /**
   * Whether the source, as far as it still has them, ends these SCNs as the archive does. One that
   * was restored from a backup keeps its identity, and gives the same SCNs to other transactions.
   */
  boolean agreesWith(History source) {
    if (last == null) {
      return true;
    }
    long kept = source.held().first();
    return (last.scn() < kept || last.commit().equals(firstCommit(source, last.scn())))
        && firstCommit(source, Math.max(kept, last.scn() + 1)) == null;
  }

  private @Nullable Commit firstCommit(History source, long fromScn) {
    try (ChangeStream changes = source.read(Span.of(fromScn, nextScn - 1))) {
      MinedChange first = changes.next();
      return first == null ? null : first.transaction().commit();
    }
  }
}
