package dev.hubcap.miner.archive;

import dev.hubcap.miner.HistoryException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** What reading and writing files have in common. */
public final class Disk {
  private static final int BUFFER_BYTES = 256 * 1024;

  private Disk() {}

  /** The CRC-32C of a file from a position to its end. */
  public static long checksum(FileChannel file, long from) throws IOException {
    CRC32C sum = new CRC32C();
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    file.position(from);
    while (file.read(buffer.clear()) >= 0) {
      sum.update(buffer.flip());
    }
    return sum.getValue();
  }

  /** Java's own messages often hold nothing but the path. */
  public static HistoryException failure(String verb, Path path, IOException cause) {
    String reason = cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      reason = "it does not exist";
    } else if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (cause instanceof NotDirectoryException
        || cause instanceof FileAlreadyExistsException) {
      reason = "it is not a directory";
    }
    return new HistoryException("Cannot %s %s: %s.".formatted(verb, path, reason), cause);
  }
}
