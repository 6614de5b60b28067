package dev.hubcap.router;

import dev.hubcap.schemas.records.ByteSink;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Window entries that were written together, as one value on disk: the last SCN that may have been
 * sent about them, their number, a header for each, and then the entries.
 */
final class Page {
  private static final int HEADS = Long.BYTES + Integer.BYTES;

  /**
   * A hash, how many pages back the row was before or 0, where it starts, and whether it is parked.
   */
  private static final int HEAD_BYTES = 3 * Integer.BYTES + 1;

  private final ByteBuffer bytes;

  Page(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes);
  }

  byte[] bytes() {
    return bytes.array();
  }

  long scn() {
    return bytes.getLong(0);
  }

  int count() {
    return bytes.getInt(Long.BYTES);
  }

  int hash(int place) {
    return bytes.getInt(HEADS + place * HEAD_BYTES);
  }

  int pagesBack(int place) {
    return bytes.getInt(HEADS + place * HEAD_BYTES + Integer.BYTES);
  }

  boolean isParked(int place) {
    return bytes.get(HEADS + place * HEAD_BYTES + 3 * Integer.BYTES) != 0;
  }

  WindowEntry entry(int place, IntFunction<RoutedTable> tables) {
    return WindowEncoding.decodeEntry(
        bytes.array(), start(place), start(place + 1) - start(place), tables);
  }

  private int start(int place) {
    return place == count()
        ? bytes.capacity()
        : HEADS
            + count() * HEAD_BYTES
            + bytes.getInt(HEADS + place * HEAD_BYTES + 2 * Integer.BYTES);
  }

  /** Makes one page after another. */
  static final class Builder {
    private final ByteSink heads = new ByteSink();
    private final ByteSink entries = new ByteSink();
    private final Encoder encoder = EncoderFactory.get().directBinaryEncoder(entries, null);

    void add(WindowEntry entry, int pagesBack) {
      heads.writeInt(entry.windowKey.hashCode());
      heads.writeInt(pagesBack);
      heads.writeInt(entries.size());
      heads.write(entry.isParkedAnywhere() ? 1 : 0);
      WindowEncoding.write(encoder, entry);
    }

    int size() {
      return entries.size();
    }

    Page finish(long scn) {
      ByteBuffer page =
          ByteBuffer.allocate(HEADS + heads.size() + entries.size())
              .putLong(scn)
              .putInt(heads.size() / HEAD_BYTES);
      heads.moveTo(page);
      entries.moveTo(page);
      return new Page(page.array());
    }
  }
}
