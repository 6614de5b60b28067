package dev.hubcap.miner.archive;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** History from a directory of files. It opens a file only when something needs it. */
public final class ArchiveHistory implements History {
  private final FileList list;
  private final ScnRange held;
  private @Nullable ArchiveFile witness;
  private @Nullable Identity identity;

  private ArchiveHistory(FileList list) {
    this.list = list;
    this.held =
        new ScnRange(list.oldest().name().scns().first(), list.newest().name().scns().last());
  }

  public static boolean hasFiles(Path directory) {
    return !FileList.of(directory).files().isEmpty();
  }

  public static ArchiveHistory open(Path directory) {
    FileList list = FileList.of(directory);
    if (list.files().isEmpty()) {
      throw new HistoryException(
          "%s holds no archive files. Write them with hubcap archive --dir.".formatted(directory));
    }
    return new ArchiveHistory(list);
  }

  @Override
  public Identity identity() {
    return identity == null ? manifestOf(list.newest()).identity() : identity;
  }

  @Override
  public ScnRange held() {
    return held;
  }

  /** To the second. It shows how stale the archive is, which its SCNs do not. */
  public Instant latestCommit() {
    return Instant.ofEpochSecond(
        list.files().stream().mapToLong(file -> file.name().latestSecond()).max().orElseThrow());
  }

  @Override
  public long latestCommitBefore() {
    return manifestOf(list.oldest()).latestCommitBefore();
  }

  @Override
  public Renames renames() {
    return new Renames(manifestOf(list.newest()).renames());
  }

  @Override
  public ChangeStream read(Span span) {
    if (span.firstScn() == 0 && span.sinceMicros() == Long.MIN_VALUE) {
      requireFirstFile();
    }
    span.requireWithin(this, "The archive in " + list.directory());
    list.requireUnbroken(span);
    List<ArchiveFile> needed =
        list.files().stream().filter(file -> file.name().mayHold(span)).toList();
    // Whatever headers can show is named before the first change, and all at once.
    List<String> faults = new ArrayList<>();
    for (ArchiveFile file : needed) {
      try {
        manifestOf(file);
      } catch (HistoryException e) {
        faults.add(String.valueOf(e.getMessage()));
      }
    }
    FileList.refuse(faults);
    return new Joined(needed.iterator(), span);
  }

  private void requireFirstFile() {
    long began = held.first() == 1 ? 1 : manifestOf(list.oldest()).archiveFirstScn();
    if (began < held.first()) {
      throw new HistoryException(
          "%s lacks %s, before %s. Put the missing files back, or give --since %d."
              .formatted(
                  list.directory(),
                  new ScnRange(began, held.first() - 1),
                  list.oldest().name(),
                  held.first()));
    }
  }

  private Manifest manifestOf(ArchiveFile file) {
    Manifest manifest = file.manifest();
    if (witness == null) {
      witness = file;
      identity = manifest.identity();
    } else if (!manifest.identity().equals(identity)) {
      throw new HistoryException(
          "%s is of deployment %s, and %s of %s. Keep each one's files in a directory of its own."
              .formatted(file.path(), manifest.identity(), witness.name(), identity));
    }
    return manifest;
  }

  private static final class Joined implements ChangeStream {
    private final Iterator<ArchiveFile> files;
    private final Span span;
    private ChangeStream current = () -> null;

    Joined(Iterator<ArchiveFile> files, Span span) {
      this.files = files;
      this.span = span;
    }

    @Override
    public @Nullable MinedChange next() {
      while (true) {
        MinedChange change = current.next();
        if (change == null && files.hasNext()) {
          current.close();
          current = files.next().changes();
        } else if (change == null || change.scn() > span.lastScn()) {
          return null;
        } else if (span.contains(change.transaction())) {
          return change;
        }
      }
    }

    @Override
    public void close() {
      current.close();
    }
  }

  @Override
  public void close() {}
}
