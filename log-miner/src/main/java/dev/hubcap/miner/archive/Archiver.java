package dev.hubcap.miner.archive;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileWriter;
import org.jspecify.annotations.Nullable;

/**
 * Adds history to a directory, which it has to itself while it is open. The newest file is its only
 * record of how far it has come, so older ones may be shipped away.
 */
public final class Archiver implements AutoCloseable {
  private static final String LOCK = ".archive.lock";
  private static final long FILE_BYTES = 64L * 1024 * 1024;

  private final Path directory;
  private final long fileBytes;
  private final FileChannel lock;
  private @Nullable Lineage lineage;

  /** A file that is whole and on disk. */
  public record Written(Path file, ScnRange scns, long changes, long bytes) {}

  private Archiver(Path directory, long fileBytes, FileChannel lock) {
    this.directory = directory;
    this.fileBytes = fileBytes;
    this.lock = lock;
  }

  public static Archiver open(Path directory) {
    return open(directory, FILE_BYTES);
  }

  /** A file ends with the transaction that takes it past so many bytes, before compression. */
  public static Archiver open(Path directory, long fileBytes) {
    try {
      Files.createDirectories(directory);
      FileChannel lock =
          FileChannel.open(
              directory.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      Archiver archiver = new Archiver(directory, fileBytes, lock);
      try {
        archiver.takeOver();
      } catch (IOException | RuntimeException e) {
        lock.close();
        throw e;
      }
      return archiver;
    } catch (IOException e) {
      throw Disk.failure("write to", directory, e);
    }
  }

  private void takeOver() throws IOException {
    if (!tryLock()) {
      throw new HistoryException(
          "Another hubcap archive is writing to %s. Stop it, or choose another directory."
              .formatted(directory));
    }
    PartialFile.discard(directory);
    FileList list = FileList.of(directory);
    if (!list.files().isEmpty()) {
      list.requireUnbroken(Span.ALL);
      lineage = Lineage.after(list.newest());
    }
  }

  private boolean tryLock() throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  /** The last SCN in the archive; 0 while it has no file. */
  public long lastScn() {
    return lineage == null ? 0 : lineage.nextScn() - 1;
  }

  /** Writes all that the source holds beyond the archive, and tells of each file. */
  public void append(History source, Consumer<Written> listener) {
    Lineage from = lineage == null ? Lineage.beginning(source) : lineage;
    requireContinuation(from, source);
    try (ChangeStream changes = source.read(Span.from(from.nextScn()))) {
      for (MinedChange next = changes.next(); next != null; ) {
        try (PartialFile file = new PartialFile(directory)) {
          next = fill(file, next, changes, from.renames());
          // SCNs without changes go with the file before them, so that the names leave no holes.
          ScnRange scns =
              new ScnRange(from.nextScn(), next == null ? source.held().last() : next.scn() - 1);
          Path path = file.publish(scns, from).path();
          from = from.past(scns, file.latestMicros(), file.last());
          lineage = from;
          listener.accept(new Written(path, scns, file.changes(), Files.size(path)));
        }
      }
    } catch (IOException e) {
      throw Disk.failure("write to", directory, e);
    } catch (DataFileWriter.AppendWriteException e) {
      throw new HistoryException("Cannot write to %s: %s.".formatted(directory, e.getMessage()), e);
    }
  }

  /** Returns the first change that is left for the next file. */
  private @Nullable MinedChange fill(
      PartialFile file, MinedChange first, ChangeStream rest, Renames renames) throws IOException {
    long bytes = 0;
    long scn = first.scn();
    MinedChange change = first;
    while (change != null && (change.scn() == scn || bytes < fileBytes)) {
      scn = change.scn();
      file.add(change);
      renames.note(change);
      bytes += 32 + change.byteCount();
      change = rest.next();
    }
    return change;
  }

  private void requireContinuation(Lineage from, History source) {
    if (!from.identity().equals(source.identity())) {
      throw new HistoryException(
          "%s holds the history of deployment %s, and this is %s. Archive to a new directory."
              .formatted(directory, from.identity(), source.identity()));
    }
    ScnRange held = source.held();
    if (held.first() > from.nextScn()) {
      throw new HistoryException(
          ("%s ends at SCN %d, and the journal no longer has %s, so the archive cannot go on. Archive to a new"
                  + " directory, and do so more often than retention.journal.")
              .formatted(
                  directory, from.nextScn() - 1, new ScnRange(from.nextScn(), held.first() - 1)));
    }
    if (held.last() < from.nextScn() - 1 && lineage != null) {
      throw new HistoryException(
          "%s reaches SCN %d, and the journal only SCN %d, as after a restore of Kafka's data. Archive to a new directory."
              .formatted(directory, from.nextScn() - 1, held.last()));
    }
    if (!from.agreesWith(source)) {
      throw new HistoryException(
          "%s and the journal have different transactions up to SCN %d, as after a restore of Kafka's data. Archive to a new directory."
              .formatted(directory, from.nextScn() - 1));
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw Disk.failure("write to", directory, e);
    }
  }
}
