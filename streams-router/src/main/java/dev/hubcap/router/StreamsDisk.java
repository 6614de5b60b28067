package dev.hubcap.router;

import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The router's disk in a Streams store. */
final class StreamsDisk implements Disk {
  private final KeyValueStore<byte[], byte[]> store;

  StreamsDisk(KeyValueStore<byte[], byte[]> store) {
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
}
