package dev.hubcap.databases;

import dev.hubcap.schemas.Row;
import org.jspecify.annotations.Nullable;

/** A change that did not find the row that it expected. A null row is an absent one. */
public record Miss(
    long scn, String origin, @Nullable Row expected, @Nullable Row incoming, @Nullable Row found) {}
