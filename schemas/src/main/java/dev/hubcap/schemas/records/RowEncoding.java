package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Row;
import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** A row in Avro: an array of values, each null or bytes. */
public final class RowEncoding {
  private static final int MAX_COLUMNS = 65_536;

  private RowEncoding() {}

  public static void write(Encoder out, Row row) throws IOException {
    out.writeArrayStart();
    out.setItemCount(row.size());
    for (int column = 0; column < row.size(); column++) {
      out.startItem();
      AvroValues.writeOptional(out, row.value(column), Encoder::writeBytes);
    }
    out.writeArrayEnd();
  }

  public static void writeOptional(Encoder out, @Nullable Row row) throws IOException {
    AvroValues.writeOptional(out, row, RowEncoding::write);
  }

  /** No value is longer than the limit. */
  static Row read(Decoder in, long limit) throws IOException {
    long size = in.readLong();
    if (size < 0 || size > MAX_COLUMNS) {
      throw new IOException("a row claims " + size + " columns");
    }
    Row row =
        Row.build(
            (int) size, column -> in.readIndex() == 0 ? null : AvroValues.readBytes(in, limit));
    if (size > 0 && in.readLong() != 0) {
      throw new IOException("a row is in more than one block");
    }
    return row;
  }

  public static @Nullable Row readOptional(Decoder in, long limit) throws IOException {
    return in.readIndex() == 0 ? null : read(in, limit);
  }
}
