package dev.hubcap.miner.archive;

import static java.util.Objects.requireNonNull;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NoSuchElementException;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.jspecify.annotations.Nullable;

/** Reads one file. No change leaves it before all its bytes have passed their checksum. */
record ArchiveFile(Path path, FileName name) {
  private static final int BUFFER_BYTES = 64 * 1024;

  static HistoryException damaged(Path file, String why) {
    return new HistoryException(
        "%s is damaged: %s. Put a good copy in its place.".formatted(file, why));
  }

  /** Reads only the header, and holds the file's name and size against it. */
  Manifest manifest() {
    try (FileChannel file = FileChannel.open(path)) {
      long size = file.size();
      Header header = Header.read(path, file);
      Manifest manifest = header.manifest();
      long whole = header.bytes() + manifest.bodyBytes();
      if (!manifest.name().equals(name.toString())) {
        throw damaged(path, "it is a copy of " + manifest.name());
      } else if (size < whole) {
        throw damaged(path, "it is cut short, at %d of %d bytes".formatted(size, whole));
      } else if (size > whole) {
        throw damaged(path, "it has %d bytes after its end".formatted(size - whole));
      }
      return manifest;
    } catch (EOFException e) {
      throw damaged(path, "it is cut short, inside its header");
    } catch (AvroRuntimeException | UnsupportedOperationException e) {
      throw damaged(path, "its header is not valid Avro");
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
  }

  ChangeStream changes() {
    Manifest manifest = manifest();
    try {
      try (FileChannel file = FileChannel.open(path)) {
        if (Disk.checksum(file, file.size() - manifest.bodyBytes()) != manifest.bodyChecksum()) {
          throw damaged(path, "its content fails its checksum");
        }
      }
      return new Blocks(manifest);
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
  }

  private final class Blocks implements ChangeStream {
    private final DataFileStream<MinedChange> entries;
    private long left;

    Blocks(Manifest manifest) throws IOException {
      this.left = manifest.changes();
      this.entries =
          new DataFileStream<>(
              new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES),
              new Entries.Reader(id -> requireNonNull(manifest.dictionary().get(id))));
    }

    @Override
    public @Nullable MinedChange next() {
      try {
        // By count, since Avro takes a file that ends early for a shorter one.
        return left-- > 0 ? entries.next() : null;
      } catch (AvroRuntimeException | NoSuchElementException e) {
        throw new HistoryException(
            "%s could not be read to its end, or changed meanwhile: %s".formatted(path, e), e);
      }
    }

    @Override
    public void close() {
      try {
        entries.close();
      } catch (IOException e) {
        throw Disk.failure("read", path, e);
      }
    }
  }
}
