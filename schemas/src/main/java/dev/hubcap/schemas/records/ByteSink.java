package dev.hubcap.schemas.records;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing buffer for one thread. ByteArrayOutputStream takes a lock for every byte. */
public final class ByteSink extends OutputStream {
  private static final int FIRST_BYTES = 256;
  private static final int MOST_KEPT_BYTES = 1 << 20;

  private byte[] bytes = new byte[FIRST_BYTES];
  private int size;

  @Override
  public void write(int unit) {
    reserve(1);
    bytes[size++] = (byte) unit;
  }

  @Override
  public void write(byte[] more, int offset, int length) {
    reserve(length);
    System.arraycopy(more, offset, bytes, size, length);
    size += length;
  }

  /** Big-endian, as ByteBuffer reads it. */
  public void writeInt(int value) {
    for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      write(value >> shift);
    }
  }

  public int size() {
    return size;
  }

  /** Leaves it empty. */
  public void moveTo(ByteBuffer target) {
    target.put(bytes, 0, size);
    size = 0;
    bytes = bytes.length > MOST_KEPT_BYTES ? new byte[FIRST_BYTES] : bytes;
  }

  /** Leaves it empty. */
  public byte[] take() {
    ByteBuffer taken = ByteBuffer.allocate(size);
    moveTo(taken);
    return taken.array();
  }

  /**
   * A large value gets just its room and a little more, since doubling would cost its size again.
   */
  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes =
          Arrays.copyOf(bytes, Math.addExact(size, more) + Math.min(bytes.length, MOST_KEPT_BYTES));
    }
  }
}
