package dev.hubcap.router;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.records.Change;
import org.jspecify.annotations.Nullable;

/**
 * A rule's failure on a row, as an operator is told of it. The key is empty where there is none.
 */
record Failure(String table, String key, String message) {
  private static final int LONGEST_KEY = 200;
  private static final int LONGEST_MESSAGE = 1000;

  static Failure of(RuleException cause, RoutedTable table, @Nullable Row key) {
    return new Failure(
        table.version.name().toString(),
        key == null || key.size() == 0 ? "" : cut(key.toString(), LONGEST_KEY),
        cut(String.valueOf(cause.getMessage()), LONGEST_MESSAGE));
  }

  static Failure of(RuleException cause, RoutedTable table, Change.RowChange change) {
    return of(
        cause,
        table,
        table.keys.keyOf(
            requireNonNull(change.after() == null ? change.before() : change.after())));
  }

  private static String cut(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length) + "...";
  }
}
