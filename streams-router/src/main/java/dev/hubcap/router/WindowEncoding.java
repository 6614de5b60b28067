package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.RowEncoding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** The window's values on disk, in Avro's binary encoding. */
final class WindowEncoding {
  private static final int NO_STAMP = 0;
  private static final int SAME_STAMP = 1;
  private static final int NEW_STAMP = 2;

  private WindowEncoding() {}

  @FunctionalInterface
  interface Writer {
    void write(Encoder out) throws IOException;
  }

  @FunctionalInterface
  interface Reader<T> {
    T read(Decoder in) throws IOException;
  }

  /** The keys that one step touched, and the last SCN that it may have sent about them. */
  record KeyList(long scn, List<WindowKey> keys) {}

  static byte[] encode(long expectedBytes, Writer writer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(Math.toIntExact(expectedBytes));
    try {
      writer.write(EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static <T> T decode(byte[] bytes, Reader<T> reader) {
    try {
      return reader.read(DecoderFactory.get().binaryDecoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] encode(KeyList list) {
    return encode(
        32L * list.keys().size(),
        out -> {
          out.writeLong(list.scn());
          out.writeInt(list.keys().size());
          for (WindowKey key : list.keys()) {
            out.writeBytes(key.bytes());
          }
        });
  }

  static KeyList decodeList(byte[] bytes) {
    return decode(
        bytes,
        in -> {
          KeyList list = new KeyList(in.readLong(), new ArrayList<>());
          for (int left = in.readInt(); left > 0; left--) {
            byte[] key = new byte[in.readInt()];
            in.readFixed(key);
            list.keys().add(new WindowKey(key));
          }
          return list;
        });
  }

  static byte[] encode(WindowEntry entry) {
    return encode(
        128 + 8L * entry.stamps.length + (entry.row == null ? 0 : entry.row.byteCount()),
        out -> {
          out.writeLong(entry.list);
          out.writeBoolean(entry.isParkedAnywhere());
          out.writeInt(entry.table.id);
          RowEncoding.writeOptional(out, entry.key);
          RowEncoding.writeOptional(out, entry.row);
          out.writeBoolean(entry.provisional);
          out.writeLong(entry.truncations);
          out.writeLong(entry.lastNarrow);
          out.writeLong(entry.blindInsert);
          entry.broadcasts.write(out);
          writeStamps(out, entry.stamps);
          WindowEntry.Defaults defaults = entry.defaults;
          RowEncoding.writeOptional(out, defaults == null ? null : defaults.row());
          if (defaults != null) {
            out.writeInt(defaults.table().id);
          }
          out.writeInt(entry.links.size());
          for (Map.Entry<Integer, WindowEntry.Link> link : entry.links.entrySet()) {
            out.writeInt(link.getKey());
            out.writeLong(link.getValue().checked);
            out.writeLong(link.getValue().corrected);
            out.writeLong(link.getValue().unsettled);
            out.writeInt(link.getValue().pins);
          }
        });
  }

  /** What forgetting needs stands first, so that it can leave the rest unread. */
  static boolean isLastOnList(byte[] entry, long list, boolean unlessParked) {
    return decode(entry, in -> in.readLong() == list && !(unlessParked && in.readBoolean()));
  }

  static WindowEntry decodeEntry(
      WindowKey windowKey, byte[] bytes, IntFunction<RoutedTable> tables) {
    return decode(
        bytes,
        in -> {
          long list = in.readLong();
          in.readBoolean();
          WindowEntry entry =
              new WindowEntry(
                  windowKey,
                  tables.apply(in.readInt()),
                  requireNonNull(RowEncoding.readOptional(in, bytes.length)),
                  RowEncoding.readOptional(in, bytes.length));
          entry.list = list;
          entry.storedBytes = bytes.length;
          entry.provisional = in.readBoolean();
          entry.truncations = in.readLong();
          entry.lastNarrow = in.readLong();
          entry.blindInsert = in.readLong();
          entry.broadcasts = Broadcasts.read(in);
          readStamps(in, entry.stamps);
          Row defaults = RowEncoding.readOptional(in, bytes.length);
          entry.defaults =
              defaults == null
                  ? null
                  : new WindowEntry.Defaults(tables.apply(in.readInt()), defaults);
          for (int left = in.readInt(); left > 0; left--) {
            WindowEntry.Link link = new WindowEntry.Link();
            entry.links.put(in.readInt(), link);
            link.checked = in.readLong();
            link.corrected = in.readLong();
            link.unsettled = in.readLong();
            link.pins = in.readInt();
          }
          return entry;
        });
  }

  private static void writeStamps(Encoder out, @Nullable Stamp[] stamps) throws IOException {
    Stamp previous = null;
    for (Stamp stamp : stamps) {
      if (stamp == null) {
        out.writeInt(NO_STAMP);
      } else if (stamp.equals(previous)) {
        out.writeInt(SAME_STAMP);
      } else {
        out.writeInt(NEW_STAMP);
        stamp.write(out);
        previous = stamp;
      }
    }
  }

  private static void readStamps(Decoder in, @Nullable Stamp[] stamps) throws IOException {
    Stamp previous = null;
    for (int column = 0; column < stamps.length; column++) {
      int kind = in.readInt();
      previous = kind == NEW_STAMP ? Stamp.read(in) : previous;
      stamps[column] = kind == NO_STAMP ? null : previous;
    }
  }
}
