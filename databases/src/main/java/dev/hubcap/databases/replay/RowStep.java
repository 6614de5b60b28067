package dev.hubcap.databases.replay;

import dev.hubcap.schemas.Row;
import org.jspecify.annotations.Nullable;

/** Takes a row from one state to the next, for the sake of a transaction. A null row is absent. */
public record RowStep(long scn, @Nullable Row before, @Nullable Row after) {
  public RowStep inverse() {
    return new RowStep(scn, after, before);
  }

  public long byteCount() {
    return (before == null ? 0 : before.byteCount()) + (after == null ? 0 : after.byteCount());
  }
}
