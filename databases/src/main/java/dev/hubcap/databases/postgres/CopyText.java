package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.postgresql.copy.CopyOut;

/**
 * COPY's text format. In UTF-8 no byte of a longer character looks like one that needs escaping.
 */
final class CopyText {
  private static final byte[] NULL = {'\\', 'N'};

  private CopyText() {}

  static void write(Row row, OutputStream out) throws IOException {
    for (int column = 0; column < row.size(); column++) {
      byte[] value = row.value(column);
      if (value == null) {
        out.write(NULL);
      } else {
        writeEscaped(value, out);
      }
      out.write(column == row.size() - 1 ? '\n' : '\t');
    }
  }

  /** Hands over each line of a COPY TO STDOUT, and counts them. */
  static long read(Session session, String copy, Consumer<byte[]> lines) {
    try {
      CopyOut out = session.copier().copyOut(copy);
      for (byte[] line = out.readFromCopy(); line != null; line = out.readFromCopy()) {
        lines.accept(line);
      }
      return out.getHandledRowCount();
    } catch (SQLException e) {
      throw session.failure(e);
    }
  }

  /** Reads a line as the server writes it. */
  static Row parse(byte[] line, int columns) {
    ByteBuffer rest = ByteBuffer.wrap(line);
    ByteBuffer value = ByteBuffer.allocate(line.length);
    return Row.build(
        columns,
        column -> {
          boolean isNull = false;
          value.clear();
          for (byte next = rest.get(); next != '\t' && next != '\n'; next = rest.get()) {
            if (next == '\\') {
              next = rest.get();
              isNull = next == 'N';
              int control = "btnvfr".indexOf(next);
              next = control < 0 ? next : (byte) ('\b' + control);
            }
            value.put(next);
          }
          return isNull ? null : Arrays.copyOf(value.array(), value.position());
        });
  }

  private static void writeEscaped(byte[] value, OutputStream out) throws IOException {
    int start = 0;
    for (int index = 0; index < value.length; index++) {
      if (value[index] > '\r' && value[index] != '\\') {
        continue;
      }
      char escape =
          switch (value[index]) {
            case '\\' -> '\\';
            case '\n' -> 'n';
            case '\r' -> 'r';
            case '\t' -> 't';
            default -> 0;
          };
      if (escape != 0) {
        out.write(value, start, index - start);
        out.write('\\');
        out.write(escape);
        start = index + 1;
      }
    }
    out.write(value, start, value.length - start);
  }
}
