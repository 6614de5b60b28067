package dev.hubcap.schemas.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Tag;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The Avro constructs that the records share. Lengths are checked before anything is allocated. */
final class AvroValues {
  /** More than any record holds. A damaged length must not exhaust the heap. */
  static final int MAX_RECORD_BYTES = 4 * 1024 * 1024;

  private AvroValues() {}

  @FunctionalInterface
  interface Writer<T> {
    void write(Encoder out, T value) throws IOException;
  }

  @FunctionalInterface
  interface Reader<T> {
    T read(Decoder in) throws IOException;
  }

  static <T> void writeOptional(Encoder out, @Nullable T value, Writer<T> writer)
      throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      writer.write(out, value);
    }
  }

  static <T> @Nullable T readOptional(Decoder in, Reader<T> reader) throws IOException {
    return in.readIndex() == 0 ? null : reader.read(in);
  }

  static <T> void writeList(Encoder out, List<T> items, Writer<T> writer) throws IOException {
    out.writeArrayStart();
    out.setItemCount(items.size());
    for (T item : items) {
      out.startItem();
      writer.write(out, item);
    }
    out.writeArrayEnd();
  }

  static <T> List<T> readList(Decoder in, Reader<T> reader) throws IOException {
    long first = in.readArrayStart();
    if (first == 0) {
      return List.of();
    }
    List<T> items = new ArrayList<>();
    for (long left = first; left > 0; left = in.arrayNext()) {
      for (long item = 0; item < left; item++) {
        items.add(reader.read(in));
      }
    }
    return items;
  }

  static byte[] readBytes(Decoder in, long limit) throws IOException {
    long length = in.readLong();
    if (length < 0 || length > limit) {
      throw new IOException("a value claims " + length + " bytes");
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  static String readString(Decoder in) throws IOException {
    return new String(readBytes(in, MAX_RECORD_BYTES), UTF_8);
  }

  static void writeTag(Encoder out, @Nullable Tag tag) throws IOException {
    writeOptional(out, tag, (encoder, present) -> encoder.writeBytes(present.bytes()));
  }

  static @Nullable Tag readTag(Decoder in) throws IOException {
    return readOptional(in, decoder -> Tag.ofBytes(readBytes(decoder, Tag.MAX_BYTES)));
  }
}
