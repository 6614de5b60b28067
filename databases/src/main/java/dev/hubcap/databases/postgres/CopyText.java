package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.Row;
import java.io.IOException;
import java.io.OutputStream;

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

  private static void writeEscaped(byte[] value, OutputStream out) throws IOException {
    int start = 0;
    for (int index = 0; index < value.length; index++) {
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
