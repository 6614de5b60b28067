package dev.hubcap.miner.replay;

import dev.hubcap.miner.HistoryException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Temporary files. They have no name once open, so not even a kill leaves rows lying about. */
final class Scratch {
  private Scratch() {}

  static FileChannel open() {
    try {
      return FileChannel.open(
          Files.createTempFile("hubcap-undo", null),
          StandardOpenOption.READ,
          StandardOpenOption.WRITE,
          StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static void close(FileChannel file) {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static HistoryException failure(IOException cause) {
    return new HistoryException(
        "Cannot use a temporary file in %s: %s. Name another directory with HUBCAP_JAVA_OPTS=-Djava.io.tmpdir=DIR."
            .formatted(System.getProperty("java.io.tmpdir"), cause),
        cause);
  }
}
