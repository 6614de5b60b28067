package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.HubView;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.Transaction;
import dev.hubcap.miner.archive.Disk;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;

/** Writes a baseline under a hidden name, and names it only once it is whole and on disk. */
public final class BaselineWriter {
  private static final String PARTIAL = ".partial";
  private static final int COMPRESSION_LEVEL = 3;
  private static final int BLOCK_BYTES = 256 << 10;

  private final HubView hub;
  private final AgreedRows agreed;
  private long rows;

  /** A baseline that has been written. */
  public record Written(Path file, long scn, int tables, long rows, long bytes) {}

  public BaselineWriter(HubView hub, AgreedRows agreed) {
    this.hub = hub;
    this.agreed = agreed;
  }

  /**
   * The caller holds the archive's lock. An earlier baseline of the same SCN gives way.
   *
   * @param lastCheck runs once the hub has been read. If it throws, no baseline is left
   */
  public Written write(
      Path archive, Identity identity, long scn, Instant taken, Runnable lastCheck) {
    Path directory = archive.resolve(BaselineFile.DIRECTORY);
    Path partial = directory.resolve(PARTIAL);
    List<BaselineFile> earlier = BaselineFile.in(archive);
    try {
      Files.createDirectories(directory);
      Path file;
      try {
        Files.deleteIfExists(partial);
        fill(
            partial,
            new BaselineFile.Contents(
                identity,
                scn,
                Transaction.micros(taken),
                hub.tables(),
                hub.tables().stream().map(hub::past).toList(),
                hub.droppedTables()));
        lastCheck.run();
        try (FileChannel whole =
            FileChannel.open(partial, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
          whole.force(true);
          file = directory.resolve(BaselineFile.name(scn, Disk.checksum(whole, 0)));
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
      try (FileChannel entries = FileChannel.open(directory)) {
        entries.force(true);
      }
      for (BaselineFile other : earlier) {
        if (other.scn() == scn && !other.path().equals(file)) {
          Files.delete(other.path());
        }
      }
      return new Written(file, scn, hub.tables().size(), rows, Files.size(file));
    } catch (IOException e) {
      throw Disk.failure("write to", directory, e);
    } catch (UncheckedIOException | DataFileWriter.AppendWriteException e) {
      throw new HistoryException("Cannot write to %s: %s.".formatted(directory, e.getMessage()), e);
    }
  }

  private void fill(Path file, BaselineFile.Contents contents) throws IOException {
    try (DataFileWriter<Change> out = new DataFileWriter<>(new Items())) {
      out.setCodec(CodecFactory.deflateCodec(COMPRESSION_LEVEL))
          .setSyncInterval(BLOCK_BYTES)
          .setMeta(BaselineFile.FORMAT_KEY, BaselineFile.FORMAT)
          .setMeta(BaselineFile.CONTENTS_KEY, BaselineFile.JSON.writeValueAsBytes(contents))
          .create(ChangeBytes.itemSchema(), file.toFile());
      hub.beforeRows().forEach(ddl -> append(out, ddl));
      List<TableVersion> tables = contents.tables();
      for (int place = 0; place < tables.size(); place++) {
        int id = place;
        agreed.forEach(
            tables.get(id),
            row -> {
              append(out, new Change.RowChange(id, null, row));
              rows++;
            });
      }
      hub.afterRows().forEach(ddl -> append(out, ddl));
    }
  }

  private static void append(DataFileWriter<Change> out, Change change) {
    try {
      out.append(change);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Items implements DatumWriter<Change> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public void write(Change change, Encoder out) throws IOException {
      ChangeBytes.writeItem(out, change);
    }
  }
}
