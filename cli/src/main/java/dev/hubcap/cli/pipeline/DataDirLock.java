package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Marks the one process that hosts a deployment's parts. The kernel lets go when it dies. */
public final class DataDirLock implements AutoCloseable {
  private final FileChannel file;

  private DataDirLock(FileChannel file) {
    this.file = file;
  }

  /** Empty if another process holds it. */
  public static Optional<DataDirLock> tryTake(Path dataDir, String command) {
    try {
      Files.createDirectories(dataDir);
      FileChannel file =
          FileChannel.open(path(dataDir), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (file.tryLock() == null) {
        file.close();
        return Optional.empty();
      }
      file.truncate(0).write(UTF_8.encode(command));
      return Optional.of(new DataDirLock(file));
    } catch (IOException e) {
      throw CommandException.wrongUsage(
          "Cannot write in data-dir %s (%s). Choose a directory that you may write to."
              .formatted(dataDir, e));
    }
  }

  /** The command that took it last. */
  public static String holder(Path dataDir) {
    try {
      return Files.readString(path(dataDir));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path path(Path dataDir) {
    return dataDir.resolve("host.lock");
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
