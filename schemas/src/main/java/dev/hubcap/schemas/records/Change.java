package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a transaction did. Tables are named by their version's id in the dictionary. */
public sealed interface Change {
  /** An insert has no row before, and a delete none after. */
  record RowChange(int table, @Nullable Row before, @Nullable Row after) implements Change {
    public RowChange {
      if (before == null && after == null) {
        throw new IllegalArgumentException("A row change has a row before it or after it.");
      }
    }

    public long byteCount() {
      return (before == null ? 0 : before.byteCount()) + (after == null ? 0 : after.byteCount());
    }
  }

  record Truncate(List<Integer> tables, boolean restartIdentity) implements Change {}

  /** What one statement did to definitions. The command is its kind, such as CREATE TABLE. */
  record Ddl(String command, List<DdlStep> steps) implements Change {}

  /** The description is JSON that only the origin's engine package understands. */
  record DdlStep(int table, String description) {}
}
