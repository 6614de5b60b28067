package dev.hubcap.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Builds pgoutput messages, as PostgreSQL's "Logical Replication Message Formats" lays them out.
 */
final class Frames {
  /** In a row, a large value that the update did not touch. */
  static final String UNCHANGED = "<unchanged>";

  private Frames() {}

  static Frame begin(long position, int transactionId) {
    return of('B', position, 5L, transactionId);
  }

  static Frame relation(int id, String schema, String table, String... columns) {
    List<Object> fields =
        new ArrayList<>(List.of('R', id, schema, table, 'f', (short) columns.length));
    for (String column : columns) {
      fields.addAll(List.of('\0', column, 25, -1));
    }
    return of(fields.toArray());
  }

  static byte[] row(String... values) {
    List<Object> fields = new ArrayList<>(List.of((short) values.length));
    for (String value : values) {
      if (value == null) {
        fields.add('n');
      } else if (value.equals(UNCHANGED)) {
        fields.add('u');
      } else {
        fields.addAll(List.of('t', value.getBytes(UTF_8).length, value.getBytes(UTF_8)));
      }
    }
    return bytes(fields.toArray());
  }

  /** Each field's Java type gives its width, and a string ends in a zero byte. */
  static Frame of(Object... fields) {
    return new Frame(ByteBuffer.wrap(bytes(fields)));
  }

  private static byte[] bytes(Object... fields) {
    ByteBuffer out = ByteBuffer.allocate(4096);
    for (Object field : fields) {
      if (field instanceof Character letter) {
        out.put((byte) letter.charValue());
      } else if (field instanceof Short number) {
        out.putShort(number);
      } else if (field instanceof Integer number) {
        out.putInt(number);
      } else if (field instanceof Long number) {
        out.putLong(number);
      } else {
        out.put(field instanceof String text ? (text + "\0").getBytes(UTF_8) : (byte[]) field);
      }
    }
    return Arrays.copyOf(out.array(), out.position());
  }
}
