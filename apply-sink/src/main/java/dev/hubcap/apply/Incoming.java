package dev.hubcap.apply;

import dev.hubcap.databases.Miss;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import org.jspecify.annotations.Nullable;

/** A row change with the transaction that it came in. */
record Incoming(long scn, String origin, Change.RowChange change) {
  Miss miss(@Nullable Row expected, @Nullable Row incoming, @Nullable Row found) {
    return new Miss(scn, origin, expected, incoming, found);
  }
}
