package dev.hubcap.router;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Names a row in the window, and on disk. Nobody changes the bytes. */
final class WindowKey {
  private final byte[] bytes;
  private final int hash;

  WindowKey(byte[] bytes) {
    this.bytes = bytes;
    // Arrays.hashCode gives keys that are decimal numbers few distinct values.
    int mixed = 0;
    for (byte unit : bytes) {
      mixed = (mixed ^ unit) * 0x01000193;
    }
    this.hash = mixed;
  }

  byte[] bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WindowKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
