package dev.hubcap.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** Finds the keys of one table version's rows, and tells which keys the database takes for one. */
public final class RowKeys {
  private final int[] places;
  private final List<Equality> equalities;
  private final boolean exact;

  public RowKeys(TableVersion table) {
    this.places = table.keyPlaces();
    this.equalities =
        Arrays.stream(places).mapToObj(place -> table.columns().get(place).equality()).toList();
    this.exact = equalities.stream().allMatch(Equality.EXACT::equals);
  }

  /** The key as the row spells it. */
  public Row keyOf(Row row) {
    return row.select(places);
  }

  /** Equal for two keys exactly when the database holds them as one row. Not for SQL. */
  public Row identity(Row key) {
    return exact
        ? key
        : Row.build(
            key.size(),
            column -> {
              String text = key.text(column);
              return text == null ? null : equalities.get(column).canonical(text).getBytes(UTF_8);
            });
  }
}
