package dev.hubcap.router;

import org.jspecify.annotations.Nullable;

/** Keys and values that commit together with what the router sends. */
interface Disk {
  byte @Nullable [] get(byte[] key);

  /** A null value deletes. */
  void put(byte[] key, byte @Nullable [] value);
}
