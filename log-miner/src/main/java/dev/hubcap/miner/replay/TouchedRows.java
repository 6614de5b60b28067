package dev.hubcap.miner.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.ByteSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows that an undo writes, as 128-bit digests in a mapped file, which takes no heap. */
final class TouchedRows {
  private static final int FIRST_SLOTS = 1 << 12;
  private static final int MOST_SLOTS = 1 << 26;

  private final MessageDigest digest;
  private final ByteSink bytes = new ByteSink();
  private final Map<TableVersion, RowKeys> keys = new HashMap<>();
  private final Set<String> tables = new HashSet<>();
  private LongBuffer slots = map(FIRST_SLOTS);
  private int size;

  private record Print(long high, long low) {}

  TouchedRows() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256.", e);
    }
  }

  /** A row with no key is known by its values, so only what the step left can be met again. */
  void add(TableVersion table, RowStep step) {
    tables.add(table.id());
    Print after = print(table, step.after());
    Print before = table.isBag() ? null : print(table, step.before());
    if (after != null) {
      add(after);
    }
    if (before != null && !before.equals(after)) {
      add(before);
    }
  }

  boolean meets(TableVersion table, RowStep step) {
    return hasRowsOf(table)
        && (has(print(table, step.before()))
            || (!table.isBag() && has(print(table, step.after()))));
  }

  boolean hasKey(TableVersion table, Row key) {
    return has(digest(table, keysOf(table).identity(key)));
  }

  boolean hasRowsOf(TableVersion table) {
    return tables.contains(table.id());
  }

  private boolean has(@Nullable Print print) {
    return print != null && slots.get(find(slots, print)) != 0;
  }

  private void add(Print print) {
    if (put(slots, print) && ++size > slots.capacity() / 8 * 3) {
      LongBuffer larger = map(slots.capacity());
      for (int at = 0; at < slots.capacity(); at += 2) {
        if (slots.get(at) != 0) {
          put(larger, new Print(slots.get(at), slots.get(at + 1)));
        }
      }
      slots = larger;
    }
  }

  /** Returns whether it is new. */
  private static boolean put(LongBuffer table, Print print) {
    int at = find(table, print);
    boolean free = table.get(at) == 0;
    table.put(at, print.high()).put(at + 1, print.low());
    return free;
  }

  /** Where the print is, or else where it belongs. */
  private static int find(LongBuffer table, Print print) {
    int mask = table.capacity() - 2;
    int at = (int) print.low() & mask;
    while (table.get(at) != 0
        && (table.get(at) != print.high() || table.get(at + 1) != print.low())) {
      at = (at + 2) & mask;
    }
    return at;
  }

  private @Nullable Print print(TableVersion table, @Nullable Row row) {
    if (row == null) {
      return null;
    }
    RowKeys rowKeys = keysOf(table);
    return digest(table, table.isBag() ? row : rowKeys.identity(rowKeys.keyOf(row)));
  }

  private RowKeys keysOf(TableVersion table) {
    return keys.computeIfAbsent(table, RowKeys::new);
  }

  private Print digest(TableVersion table, Row identity) {
    write(table.id().getBytes(UTF_8));
    for (int column = 0; column < identity.size(); column++) {
      write(identity.value(column));
    }
    ByteBuffer hash = ByteBuffer.wrap(digest.digest(bytes.take()));
    return new Print(hash.getLong() | 1, hash.getLong()); // Zero marks a free slot.
  }

  private void write(byte @Nullable [] value) {
    bytes.writeInt(value == null ? -1 : value.length);
    if (value != null) {
      bytes.write(value, 0, value.length);
    }
  }

  /** The zeros are written, since a full disk under a sparse mapping would crash the process. */
  private static LongBuffer map(int slotCount) {
    if (slotCount > MOST_SLOTS) {
      throw new HistoryException(
          "That is more than 50 million rows. Undo it in parts, the latest first.");
    }
    long length = 2L * Long.BYTES * slotCount;
    try (FileChannel file = Scratch.open()) {
      ByteBuffer zeros = ByteBuffer.allocate(2 * Long.BYTES * FIRST_SLOTS);
      while (file.position() < length) {
        file.write(zeros.clear());
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, length).asLongBuffer();
    } catch (IOException e) {
      throw Scratch.failure(e);
    }
  }
}
