package dev.hubcap.miner.filter;

import dev.hubcap.schemas.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A condition that is bound to one table version. Its answer is null where SQL's is unknown. */
@FunctionalInterface
interface RowTest {
  /** The row is what a column's bare name refers to. */
  @Nullable Boolean test(Row row, @Nullable Row before, @Nullable Row after);

  /** Whether it is true of the row before the change, or of the one after. */
  default boolean holds(@Nullable Row before, @Nullable Row after) {
    return (before != null && Boolean.TRUE.equals(test(before, before, after)))
        || (after != null && Boolean.TRUE.equals(test(after, before, after)));
  }

  default RowTest negated() {
    return (row, before, after) -> {
      Boolean answer = test(row, before, after);
      return answer == null ? null : (Boolean) !answer;
    };
  }

  /** OR if one true answer decides, and AND if one false answer does. */
  static RowTest combined(List<RowTest> parts, boolean deciding) {
    return (row, before, after) -> {
      boolean unknown = false;
      for (RowTest part : parts) {
        Boolean answer = part.test(row, before, after);
        if (answer != null && answer == deciding) {
          return answer;
        }
        unknown |= answer == null;
      }
      return unknown ? null : (Boolean) !deciding;
    };
  }
}
