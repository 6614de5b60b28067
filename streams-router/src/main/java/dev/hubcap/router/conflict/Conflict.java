package dev.hubcap.router.conflict;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A change from before to after that met another agreed row. A null row is an absent one.
 *
 * @param rivals by the column's place, the write that gave it its agreed value (a delete writes
 *     every column), but only where the origin had not yet been told of that write. Against a
 *     column with no rival the origin counts as later, and wins under every rule
 */
public record Conflict(
    TableVersion table,
    @Nullable Row agreed,
    @Nullable Row before,
    @Nullable Row after,
    Write write,
    Map<Integer, Write> rivals) {}
