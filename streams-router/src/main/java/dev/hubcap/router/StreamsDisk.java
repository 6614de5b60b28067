package dev.hubcap.router;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The router's disk in a Streams store. */
final class StreamsDisk implements Disk {
  private static final int MOST_ON_HEAP = 1 << 20;
  private static final int ZEROS_BYTES = 1 << 16;

  private final Path dir;
  private final KeyValueStore<byte[], byte[]> store;

  StreamsDisk(KeyValueStore<byte[], byte[]> store, Path dir) {
    this.dir = dir;
    this.store = store;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return store.get(key);
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    store.put(key, value);
  }

  /** The file is filled first, so that a full disk shows here and not at some later write. */
  @Override
  public LongBuffer scratch(int count) {
    if (count <= MOST_ON_HEAP) {
      return LongBuffer.allocate(count);
    }
    long bytes = (long) count * Long.BYTES;
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile(dir, "index", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      ByteBuffer zeros = ByteBuffer.allocate(ZEROS_BYTES);
      while (file.position() < bytes) {
        file.write(zeros.clear());
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes)
          .order(ByteOrder.nativeOrder())
          .asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
