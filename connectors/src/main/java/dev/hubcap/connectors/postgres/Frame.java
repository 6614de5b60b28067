package dev.hubcap.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Row;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One message of the pgoutput protocol, version 1, read from front to back. */
final class Frame {
  private final ByteBuffer bytes;

  Frame(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  char letter() {
    return (char) bytes.get();
  }

  int int16() {
    return Short.toUnsignedInt(bytes.getShort());
  }

  long uint32() {
    return Integer.toUnsignedLong(bytes.getInt());
  }

  long int64() {
    return bytes.getLong();
  }

  String string() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (byte unit = bytes.get(); unit != 0; unit = bytes.get()) {
      text.write(unit);
    }
    return text.toString(UTF_8);
  }

  /** A large value that an update did not touch is not sent again, and comes from the old row. */
  Row row(@Nullable Row before) {
    return Row.build(
        int16(),
        column -> {
          char kind = letter();
          if (kind == 'n') {
            return null;
          }
          if (kind == 'u' && before != null) {
            return before.value(column);
          }
          if (kind != 't') {
            throw NodeException.refused(
                "The log holds a value of kind '" + kind + "', which cannot be read exactly.");
          }
          byte[] value = new byte[bytes.getInt()];
          bytes.get(value);
          return value;
        });
  }
}
