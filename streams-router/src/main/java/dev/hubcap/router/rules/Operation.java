package dev.hubcap.router.rules;

import dev.hubcap.schemas.Row;
import org.jspecify.annotations.Nullable;

/** What a rule can skip. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  TRUNCATE,
  DDL;

  public static Operation of(@Nullable Row before, @Nullable Row after) {
    return before == null ? INSERT : after == null ? DELETE : UPDATE;
  }
}
