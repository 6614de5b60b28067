package dev.hubcap.miner.filter;

import static java.util.Objects.requireNonNull;

import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the changes of chosen rows of one table version, by the database's equality. */
final class KeyMatch {
  private final RowKeys keys;
  private final Set<Row> wanted;

  private KeyMatch(RowKeys keys, Set<Row> wanted) {
    this.keys = keys;
    this.wanted = wanted;
  }

  /** Null if none of the texts is a key of this table. */
  static @Nullable KeyMatch of(List<String> texts, TableVersion table, Renames renames) {
    RowKeys keys = new RowKeys(table);
    Set<Row> wanted = new HashSet<>();
    for (String text : table.isBag() ? List.<String>of() : texts) {
      parse(text, table, renames).ifPresent(key -> wanted.add(keys.identity(key)));
    }
    return wanted.isEmpty() ? null : new KeyMatch(keys, wanted);
  }

  /** A change of key is a change of both rows. */
  boolean matches(MinedChange change) {
    return change.change() instanceof Change.RowChange row
        ? hasKey(row.before()) || hasKey(row.after())
        : wanted.contains(keys.identity(requireNonNull(change.key())));
  }

  private boolean hasKey(@Nullable Row row) {
    return row != null && wanted.contains(keys.identity(keys.keyOf(row)));
  }

  private static Optional<Row> parse(String text, TableVersion table, Renames renames) {
    int[] places = table.keyPlaces();
    List<String> parts = places.length == 1 ? List.of(text) : split(text, places.length);
    if (parts.size() != places.length) {
      return Optional.empty();
    }
    List<Integer> order = Arrays.stream(places).boxed().toList();
    String[] values = new String[places.length];
    for (int given = 0; given < places.length; given++) {
      String part = parts.get(given);
      int equals = part.indexOf('=');
      int column = equals < 0 ? -1 : renames.placeOf(table, part.substring(0, equals).strip());
      int index = column < 0 ? given : order.indexOf(column);
      if (index < 0 || values[index] != null) {
        return Optional.empty();
      }
      String value = column < 0 ? part : part.substring(equals + 1);
      TableVersion.Column keyColumn = table.columns().get(places[index]);
      // A domain's name does not show that it is numeric.
      String type = keyColumn.equality() == Equality.NUMBER ? "numeric" : keyColumn.type();
      values[index] = ValueKind.asPrinted(value, type);
      if (values[index] == null) {
        return Optional.empty();
      }
    }
    return Optional.of(Row.ofText(values));
  }

  /** Where values hold commas too, only those before a {@code column=} count. */
  private static List<String> split(String text, int count) {
    List<String> parts = List.of(text.split(", ?", -1));
    return parts.size() == count ? parts : List.of(text.split(", ?(?=[^,=]+=)", -1));
  }
}
