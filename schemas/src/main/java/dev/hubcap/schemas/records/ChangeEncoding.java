package dev.hubcap.schemas.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Row;
import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The items of a chunk's array of changes. The numbers are places in Chunk.avsc's union. */
final class ChangeEncoding {
  static final int FRAGMENT = 3;
  private static final int ROW_CHANGE = 0;
  private static final int TRUNCATE = 1;
  private static final int DDL = 2;
  private static final int MAX_COLUMNS = 65_536;

  private ChangeEncoding() {}

  static void write(Encoder out, Change change) throws IOException {
    if (change instanceof Change.RowChange row) {
      out.writeIndex(ROW_CHANGE);
      out.writeInt(row.table());
      AvroValues.writeOptional(out, row.before(), ChangeEncoding::writeRow);
      AvroValues.writeOptional(out, row.after(), ChangeEncoding::writeRow);
    } else if (change instanceof Change.Truncate truncate) {
      out.writeIndex(TRUNCATE);
      AvroValues.writeList(out, truncate.tables(), Encoder::writeInt);
      out.writeBoolean(truncate.restartIdentity());
    } else {
      Change.Ddl ddl = (Change.Ddl) change;
      out.writeIndex(DDL);
      out.writeString(ddl.command());
      AvroValues.writeList(
          out,
          ddl.steps(),
          (encoder, step) -> {
            encoder.writeInt(step.table());
            encoder.writeString(step.description());
          });
    }
  }

  /** Reads an item whose union index has been read. No value in it is longer than the limit. */
  static Change read(int kind, Decoder in, long limit) throws IOException {
    return switch (kind) {
      case ROW_CHANGE -> new Change.RowChange(in.readInt(), readRow(in, limit), readRow(in, limit));
      case TRUNCATE ->
          new Change.Truncate(AvroValues.readList(in, Decoder::readInt), in.readBoolean());
      case DDL ->
          new Change.Ddl(
              AvroValues.readString(in),
              AvroValues.readList(
                  in,
                  step ->
                      new Change.DdlStep(
                          step.readInt(), new String(AvroValues.readBytes(step, limit), UTF_8))));
      default -> throw new IOException("unknown kind of change " + kind);
    };
  }

  private static void writeRow(Encoder out, Row row) throws IOException {
    out.writeArrayStart();
    out.setItemCount(row.size());
    for (int column = 0; column < row.size(); column++) {
      out.startItem();
      AvroValues.writeOptional(out, row.value(column), Encoder::writeBytes);
    }
    out.writeArrayEnd();
  }

  private static @Nullable Row readRow(Decoder in, long limit) throws IOException {
    if (in.readIndex() == 0) {
      return null;
    }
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
}
