package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.router.rules.SentTable;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes whole rows of those that a spoke wrote with only some of the columns. */
final class WholeRows {
  private WholeRows() {}

  /**
   * The spoke's values and the computed ones, laid over another row.
   *
   * @param base in the whole version; if there is none, the other columns are NULL
   */
  static Row of(
      RoutedTable whole,
      RoutedTable known,
      Row written,
      Map<String, @Nullable String> computed,
      @Nullable Row base) {
    int[] places = known.placesOf(whole);
    return Row.build(
        places.length,
        column -> {
          String id = whole.version.columns().get(column).id();
          if (computed.containsKey(id)) {
            String text = computed.get(id);
            return text == null ? null : text.getBytes(UTF_8);
          }
          return places[column] >= 0
              ? written.value(places[column])
              : base == null ? null : base.value(column);
        });
  }

  /** A bag's row cannot be asked for, so each node fills in what the insert lacks. */
  static Change.RowChange ofBag(Window window, Shares.Sending sending, SentTable.Sent sent) {
    RoutedTable known = sending.known();
    if (sent.after() == null || sending.table().computedColumns().isEmpty()) {
      return new Change.RowChange(known.id, sent.before(), sent.after());
    }
    RoutedTable wider = window.table(known.version.with(sending.table().computedColumns()));
    return new Change.RowChange(
        wider.id, null, of(wider, known, sent.after(), sent.computed(), null));
  }
}
