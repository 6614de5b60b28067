package dev.hubcap.miner.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the rows of one version go into their table as it now is. */
final class Fit {
  enum Fate {
    FITS,
    DROPPED,
    /** DDL has given a column's values another meaning, and nothing can convert these. */
    CONVERTED
  }

  /** Decides what becomes of the columns that were added since the row was written. */
  enum Use {
    /** They get what the table's other rows got. */
    REDO_INSERT,
    /** They stay as they are. */
    REDO_CHANGE,
    /** As for redo, but a default that has come since is better than NULL. */
    UNDO_INSERT,
    /** They must still hold what the row got, or else a later change would be lost. */
    UNDO_CHANGE
  }

  private final Fate fate;
  private final TableVersion table;
  private final int[] places;
  private final Row fills;
  private final boolean same;

  private Fit(Fate fate, TableVersion from, TableVersion table, KnownTable known) {
    this.fate = fate;
    this.table = table;
    this.places = from.placesOf(table);
    this.same = from.columnIds().equals(table.columnIds());
    this.fills =
        Row.build(
            places.length,
            place -> {
              String fill = known.fills.get(table.columns().get(place).id());
              return fill == null ? null : fill.getBytes(UTF_8);
            });
  }

  static Fit of(TableVersion version, KnownTable known, Use use) {
    List<Column> columns = new ArrayList<>();
    for (Column column : version.columns()) {
      if (!known.droppedColumns.contains(column.id())) {
        columns.add(known.columns.getOrDefault(column.id(), column));
      }
    }
    known.fills.forEach(
        (id, fill) -> {
          Column added = known.columns.get(id);
          if (added != null
              && !columns.contains(added)
              && use != Use.REDO_CHANGE
              && (fill != null || use != Use.UNDO_INSERT)) {
            columns.add(added);
          }
        });
    // Undo goes by today's key, which is the one that has an index.
    boolean undoes = use == Use.UNDO_INSERT || use == Use.UNDO_CHANGE;
    List<String> key =
        Stream.of(undoes ? known.key : KnownTable.keyIds(version), KnownTable.keyIds(version))
            .flatMap(ids -> names(ids, columns).stream())
            .findFirst()
            .orElse(List.of());
    return new Fit(
        known.dropped
            ? Fate.DROPPED
            : version.columnIds().stream().anyMatch(known.convertedColumns::contains)
                ? Fate.CONVERTED
                : Fate.FITS,
        version,
        new TableVersion(
            version.id(),
            known.formerNames.contains(version.name()) ? known.name : version.name(),
            columns,
            key),
        known);
  }

  /** Empty unless all are there. */
  private static Optional<List<String>> names(List<String> ids, List<Column> columns) {
    return Optional.of(
            ids.stream()
                .flatMap(id -> columns.stream().filter(column -> column.id().equals(id)))
                .map(Column::name)
                .toList())
        .filter(names -> names.size() == ids.size());
  }

  Fate fate() {
    return fate;
  }

  TableVersion table() {
    return table;
  }

  /** Null if all that the step changed has been dropped. */
  @Nullable RowStep step(RowStep step) {
    if (same) {
      return step;
    }
    Row before = row(step.before());
    Row after = row(step.after());
    return Objects.equals(before, after) ? null : new RowStep(step.scn(), before, after);
  }

  @Nullable Row row(@Nullable Row row) {
    return row == null
        ? null
        : Row.build(
            places.length,
            place -> places[place] < 0 ? fills.value(place) : row.value(places[place]));
  }
}
