package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.records.Chunk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values of any size on a disk whose changelog takes only records under Kafka's limit. */
final class LargeValues {
  private static final int PART_BYTES = Chunk.TARGET_BYTES;

  private final Disk disk;

  LargeValues(Disk disk) {
    this.disk = disk;
  }

  /** A full part means that another follows, so the last part is never full. */
  byte @Nullable [] get(byte[] key) {
    byte[] part = disk.get(key);
    if (part == null || part.length < PART_BYTES) {
      return part;
    }
    List<byte[]> parts = new ArrayList<>(List.of(part));
    while (part.length == PART_BYTES) {
      part = requireNonNull(disk.get(partKey(key, parts.size())));
      parts.add(part);
    }
    ByteBuffer whole = ByteBuffer.allocate(parts.stream().mapToInt(bytes -> bytes.length).sum());
    parts.forEach(whole::put);
    return whole.array();
  }

  /** Takes the size of the value that it replaces, or 0. A null value deletes. */
  void put(byte[] key, byte @Nullable [] value, int oldSize) {
    int parts = value == null ? 0 : value.length / PART_BYTES + 1;
    for (int part = 0; part < Math.max(parts, oldSize / PART_BYTES + 1); part++) {
      disk.put(
          part == 0 ? key : partKey(key, part),
          value == null || part >= parts ? null : slice(value, part));
    }
  }

  /** For a value that is seldom written, whose size the caller has not kept. */
  void replace(byte[] key, byte @Nullable [] value) {
    byte[] old = get(key);
    put(key, value, old == null ? 0 : old.length);
  }

  private static byte[] slice(byte[] value, int part) {
    return value.length < PART_BYTES
        ? value
        : Arrays.copyOfRange(
            value, part * PART_BYTES, Math.min(value.length, (part + 1) * PART_BYTES));
  }

  private static byte[] partKey(byte[] key, int part) {
    return ByteBuffer.allocate(key.length + 1 + Integer.BYTES)
        .put((byte) 'P')
        .put(key)
        .putInt(part)
        .array();
  }
}
