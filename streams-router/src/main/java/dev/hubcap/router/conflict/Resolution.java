package dev.hubcap.router.conflict;

import dev.hubcap.schemas.Row;
import org.jspecify.annotations.Nullable;

/** The new agreed row, which keeps its key, and the name of the rule that decided, for the log. */
public record Resolution(@Nullable Row row, String rule) {}
