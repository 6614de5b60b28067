package dev.hubcap.miner.archive;

import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being written. Its header tells of all its blocks, so those come first, in a
 * hidden file. The whole gets its name only once it is on disk.
 */
final class PartialFile implements AutoCloseable {
  private static final String BODY = ".partial-body";
  private static final String WHOLE = ".partial-whole";

  private final Path directory;
  private final byte[] sync = new byte[DataFileConstants.SYNC_SIZE];
  private final FileChannel body;
  private final DataFileWriter<MinedChange> writer = Header.newWriter();
  private final long bodyStart;
  private final Map<Integer, TableVersion> dictionary = new TreeMap<>();
  private @Nullable Transaction last;
  private long changes;
  private long earliestMicros = Long.MAX_VALUE;
  private long latestMicros = Long.MIN_VALUE;

  PartialFile(Path directory) throws IOException {
    this.directory = directory;
    new SecureRandom().nextBytes(sync);
    discard(directory);
    this.body = create(BODY);
    writer.create(Entries.SCHEMA, Channels.newOutputStream(body), sync).flush();
    this.bodyStart = body.size();
  }

  /** Removes what a kill has left. */
  static void discard(Path directory) throws IOException {
    Files.deleteIfExists(directory.resolve(BODY));
    Files.deleteIfExists(directory.resolve(WHOLE));
  }

  private FileChannel create(String name) throws IOException {
    return FileChannel.open(
        directory.resolve(name),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  void add(MinedChange change) throws IOException {
    writer.append(change);
    List<Integer> ids = Change.tablesOf(change.change());
    for (int place = 0; place < ids.size(); place++) {
      dictionary.putIfAbsent(ids.get(place), change.tables().get(place));
    }
    long time = change.transaction().commit().timeMicros();
    earliestMicros = Math.min(earliestMicros, time);
    latestMicros = Math.max(latestMicros, time);
    last = change.transaction();
    changes++;
  }

  long changes() {
    return changes;
  }

  @Nullable Transaction last() {
    return last;
  }

  long latestMicros() {
    return latestMicros;
  }

  ArchiveFile publish(ScnRange scns, Lineage lineage) throws IOException {
    writer.flush();
    FileName name = FileName.of(scns, earliestMicros, latestMicros);
    Manifest manifest =
        new Manifest(
            lineage.identity(),
            name.toString(),
            lineage.archiveFirstScn(),
            lineage.latestCommit(),
            changes,
            body.size() - bodyStart,
            Disk.checksum(body, bodyStart),
            dictionary,
            lineage.renames().all());
    try (FileChannel whole = create(WHOLE)) {
      OutputStream out = Channels.newOutputStream(whole);
      out.write(Header.encode(manifest, sync));
      Channels.newInputStream(body.position(bodyStart)).transferTo(out);
      whole.force(true);
    }
    Path path = directory.resolve(name.toString());
    Files.move(directory.resolve(WHOLE), path, StandardCopyOption.ATOMIC_MOVE);
    // Or a power cut could keep a later file and lose this one.
    try (FileChannel names = FileChannel.open(directory)) {
      names.force(true);
    }
    return new ArchiveFile(path, name);
  }

  @Override
  public void close() throws IOException {
    try (body) {
      discard(directory);
    }
  }
}
