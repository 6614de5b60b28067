package dev.hubcap.schemas.records;

import dev.hubcap.schemas.UnreadableRecordException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Changes outside a record, as they pass through a node's log: a format byte, then an array. */
public final class ChangeBytes {
  private static final int FORMAT = 1;

  private ChangeBytes() {}

  public static byte[] encode(List<Change> changes) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(FORMAT);
    try {
      AvroValues.writeList(
          EncoderFactory.get().directBinaryEncoder(bytes, null), changes, ChangeEncoding::write);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** The Avro schema of one change, for a file that holds changes in records of its own. */
  public static Schema itemSchema() {
    Schema routed = RoutedRecord.FORMAT.schema().getField("chunks").schema().getElementType();
    return routed.getField("chunk").schema().getField("changes").schema().getElementType();
  }

  public static void writeItem(Encoder out, Change change) throws IOException {
    ChangeEncoding.write(out, change);
  }

  /** No value in it is longer than the limit. */
  public static Change readItem(Decoder in, long limit) throws IOException {
    return ChangeEncoding.read(in.readIndex(), in, limit);
  }

  public static List<Change> decode(byte[] bytes) {
    if (bytes.length == 0 || bytes[0] != FORMAT) {
      throw new UnreadableRecordException(
          "its changes are in an unknown format. If a newer release wrote them, upgrade Hubcap");
    }
    try {
      return AvroValues.readList(
          DecoderFactory.get().binaryDecoder(bytes, 1, bytes.length - 1, null),
          in -> readItem(in, bytes.length));
    } catch (IOException | AvroRuntimeException e) {
      throw new UnreadableRecordException("its changes are damaged (" + e + ")", e);
    }
  }
}
