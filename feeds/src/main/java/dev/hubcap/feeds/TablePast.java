package dev.hubcap.feeds;

import dev.hubcap.databases.postgres.TableFate;
import dev.hubcap.schemas.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * When a table was renamed and dropped. A node that has not heard of that yet still writes the
 * table under its old names. Noting a thing twice does no harm, since the journal can be read
 * again.
 */
record TablePast(String id, List<Rename> renames, List<Turn> turns) {
  /** The two names are equal where only columns were renamed. */
  record Rename(Mark mark, TableName from, TableName to, List<ColumnRename> columns) {}

  record ColumnRename(String id, String from, String to) {}

  /** A drop, or a creation after one: two nodes that run one migration both send it. */
  record Turn(Mark mark, boolean gone) {}

  TablePast(String id) {
    this(id, List.of(), List.of());
  }

  TablePast renamed(Mark mark, TableFate.Renamed fate) {
    List<ColumnRename> columns =
        fate.columns().stream()
            .map(column -> new ColumnRename(column.id(), column.from(), column.to()))
            .toList();
    return new TablePast(
        id, with(renames, new Rename(mark, fate.from(), fate.to(), columns), Rename::mark), turns);
  }

  TablePast turned(Mark mark, boolean gone) {
    return new TablePast(id, renames, with(turns, new Turn(mark, gone), Turn::mark));
  }

  boolean isGoneAt(Mark mark) {
    boolean gone = false;
    for (Turn turn : turns) {
      gone = mark.isAfter(turn.mark()) ? turn.gone() : gone;
    }
    return gone;
  }

  List<Rename> renamesBefore(Mark mark) {
    return renames.isEmpty() || mark.isAfter(renames.get(renames.size() - 1).mark())
        ? renames
        : renames.stream().filter(rename -> mark.isAfter(rename.mark())).toList();
  }

  private static <T> List<T> with(List<T> known, T more, Function<T, Mark> mark) {
    return Stream.concat(known.stream(), Stream.of(more))
        .distinct()
        .sorted(Comparator.comparing(mark, Mark.ORDER))
        .toList();
  }
}
