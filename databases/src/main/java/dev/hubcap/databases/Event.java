package dev.hubcap.databases;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A user-defined event, as it reaches a node. */
public record Event(
    String type, @Nullable String payload, String origin, long scn, Instant committedAt) {
  /** Takes a row of {@code TableVersion.EVENTS}. */
  public static Event of(Row row, String origin, long scn, Instant committedAt) {
    return new Event(requireNonNull(row.text(0)), row.text(1), origin, scn, committedAt);
  }
}
