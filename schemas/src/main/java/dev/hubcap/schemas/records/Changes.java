package dev.hubcap.schemas.records;

import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A chunk's changes, still encoded, so that the router can pass them on without parsing. Written by
 * {@link ChunkCutter} and read by {@link ChangeReader}.
 */
public final class Changes {
  public static final Changes NONE = new Changes(0, new byte[0]);

  private final int count;
  private final byte[] encoded;

  Changes(int count, byte[] encoded) {
    this.count = count;
    this.encoded = encoded;
  }

  public int count() {
    return count;
  }

  public int byteCount() {
    return encoded.length;
  }

  /** Avro writes a small union index as one byte, doubled. */
  boolean startsWith(int kind) {
    return encoded.length > 0 && encoded[0] == 2 * kind;
  }

  Decoder decoder() {
    return DecoderFactory.get().binaryDecoder(encoded, null);
  }

  /** One Avro array block in the form that states its size: a negative count, then the size. */
  void write(Encoder out) throws IOException {
    if (count > 0) {
      out.writeLong(-count);
      out.writeBytes(encoded);
    }
    out.writeLong(0);
  }

  static Changes read(Decoder in) throws IOException {
    long count = -in.readLong();
    if (count == 0) {
      return NONE;
    }
    if (count < 0) {
      throw new IOException("its changes do not state their size");
    }
    Changes changes =
        new Changes(Math.toIntExact(count), AvroValues.readBytes(in, AvroValues.MAX_RECORD_BYTES));
    if (in.readLong() != 0) {
      throw new IOException("its changes are in more than one block");
    }
    return changes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Changes changes
        && count == changes.count
        && Arrays.equals(encoded, changes.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }
}
