package dev.hubcap.router;

import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** Keys and values that commit together with what the router sends. */
interface Disk {
  byte @Nullable [] get(byte[] key);

  /** A null value deletes. */
  void put(byte[] key, byte @Nullable [] value);

  /** Room for so many numbers, all 0, which is not kept and need not be on the heap. */
  default LongBuffer scratch(int count) {
    return LongBuffer.allocate(count);
  }
}
