package dev.hubcap.router.conflict;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.TableName;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code schema.table}, split at the first dot. A star matches any run of characters. */
public record TableGlob(String text) {
  public TableGlob {
    if (!text.contains(".")) {
      throw new IllegalArgumentException("A table pattern has the form schema.table: " + text);
    }
  }

  public boolean isExact() {
    return !text.contains("*");
  }

  public boolean matches(TableName name) {
    int dot = text.indexOf('.');
    return matches(text.substring(0, dot), name.schema())
        && matches(text.substring(dot + 1), name.table());
  }

  /** Matches one part of a name. */
  public static boolean matches(String glob, String name) {
    return Stream.of(glob.split("\\*", -1))
        .map(Pattern::quote)
        .collect(joining(".*", "(?s)", ""))
        .transform(name::matches);
  }

  @Override
  public String toString() {
    return text;
  }
}
