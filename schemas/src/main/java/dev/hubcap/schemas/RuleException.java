package dev.hubcap.schemas;

import org.jspecify.annotations.Nullable;

/** A rule failed on a row. The message names the rule, and holds none of the row's values. */
public final class RuleException extends RuntimeException {
  public RuleException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
