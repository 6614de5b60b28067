package dev.hubcap.cli.verify;

import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks forward through items that are in order of id. */
final class IdCursor<T> {
  private final Iterator<T> items;
  private final Function<T, String> idOf;
  private @Nullable T head;

  IdCursor(Iterable<T> items, Function<T, String> idOf) {
    this.items = items.iterator();
    this.idOf = idOf;
    advance();
  }

  /** The lowest id that any of them has left. */
  static <T> Optional<String> lowest(List<IdCursor<T>> cursors) {
    return cursors.stream().map(IdCursor::headId).filter(Objects::nonNull).min(String::compareTo);
  }

  /** Moves past the id, and gives its item if there is one. */
  @Nullable T take(String id) {
    while (head != null && idOf.apply(head).compareTo(id) < 0) {
      advance();
    }
    T found = id.equals(headId()) ? head : null;
    if (found != null) {
      advance();
    }
    return found;
  }

  private @Nullable String headId() {
    return head == null ? null : idOf.apply(head);
  }

  private void advance() {
    head = items.hasNext() ? items.next() : null;
  }
}
