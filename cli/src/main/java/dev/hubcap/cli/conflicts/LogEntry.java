package dev.hubcap.cli.conflicts;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.time.Instant;

/** A conflict, with the commit time and the SCN of its incoming write. */
public record LogEntry(Instant time, long scn, TableVersion table, Change.Conflict conflict) {
  String outcome() {
    return conflict.outcome();
  }
}
