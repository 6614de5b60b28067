package dev.hubcap.cli.conflicts;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.time.Instant;
import java.util.Objects;

/** A conflict, with the commit time and the SCN of its incoming write. */
public record LogEntry(Instant time, long scn, TableVersion table, Change.Conflict conflict) {
  /** Where both sides wrote the same, nothing had to change, so the existing row was kept. */
  String outcome() {
    if (Objects.equals(conflict.result(), conflict.existing())) {
      return "existing kept";
    }
    return Objects.equals(conflict.result(), conflict.incoming()) ? "incoming won" : "merged";
  }
}
