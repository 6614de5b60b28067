package dev.hubcap.miner.archive;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import java.util.List;

/**
 * What the next file takes over from those before it.
 *
 * @param latestCommit of all that came before it, in microseconds
 */
record Lineage(
    Identity identity, long archiveFirstScn, long nextScn, long latestCommit, Renames renames) {

  static Lineage beginning(History source) {
    long first = source.held().first();
    return new Lineage(
        source.identity(), first, first, source.latestCommitBefore(), new Renames(List.of()));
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
            new Renames(manifest.renames()));
    long latest = Long.MIN_VALUE;
    try (ChangeStream changes = newest.changes()) {
      for (MinedChange change = changes.next(); change != null; change = changes.next()) {
        latest = Math.max(latest, change.transaction().commit().timeMicros());
      }
    }
    return lineage.past(newest.name().scns(), latest);
  }

  Lineage past(ScnRange scns, long latestMicros) {
    return new Lineage(
        identity, archiveFirstScn, scns.last() + 1, Math.max(latestCommit, latestMicros), renames);
  }
}
