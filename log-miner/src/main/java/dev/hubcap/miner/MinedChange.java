package dev.hubcap.miner;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One change of history.
 *
 * @param user the database user who made it, where that was recorded
 * @param tables the versions that the change names, in its own order: one for each truncated table
 *     or step of DDL, and else just one
 */
public record MinedChange(
    Transaction transaction, @Nullable String user, Change change, List<TableVersion> tables) {

  public long scn() {
    return transaction.scn();
  }

  public TableVersion table() {
    return tables.get(0);
  }

  /** The version that has this id, which is one that the change names. */
  public TableVersion version(int id) {
    return tables.size() == 1 ? table() : tables.get(Change.tablesOf(change).indexOf(id));
  }

  public Operation operation() {
    if (change instanceof Change.RowChange row) {
      if (row.before() != null) {
        return row.after() == null ? Operation.DELETE : Operation.UPDATE;
      }
      return table().name().equals(TableVersion.EVENTS.name()) ? Operation.EVENT : Operation.INSERT;
    } else if (change instanceof Change.Truncate) {
      return Operation.TRUNCATE;
    } else if (change instanceof Change.Ddl) {
      return Operation.DDL;
    } else if (change instanceof Change.Correction) {
      return Operation.REPAIR;
    } else if (change instanceof Change.Conflict) {
      return Operation.CONFLICT;
    }
    throw new HistoryException(
        "SCN %d holds a %s, which this release cannot mine. Upgrade Hubcap."
            .formatted(scn(), change.getClass().getSimpleName()));
  }

  /** Of a conflict, the row that was agreed until then. A repair does not know it. */
  public @Nullable Row before() {
    if (change instanceof Change.RowChange row) {
      return row.before();
    }
    return change instanceof Change.Conflict conflict ? conflict.existing() : null;
  }

  /** Of a conflict, the result. */
  public @Nullable Row after() {
    if (change instanceof Change.RowChange row) {
      return row.after();
    } else if (change instanceof Change.Correction repair) {
      return repair.agreed();
    }
    return change instanceof Change.Conflict conflict ? conflict.result() : null;
  }

  /** The row's key, the old one if it changed. Null for a statement, and for a bag's row. */
  public @Nullable Row key() {
    if (table().isBag()) {
      return null;
    } else if (change instanceof Change.RowChange row) {
      return requireNonNull(row.before() == null ? row.after() : row.before())
          .select(table().keyPlaces());
    } else if (change instanceof Change.Correction repair) {
      return repair.key();
    }
    return change instanceof Change.Conflict conflict ? conflict.key() : null;
  }

  /** The size of the values in its rows, before and after. */
  public long byteCount() {
    Row before = before();
    Row after = after();
    return (before == null ? 0 : before.byteCount()) + (after == null ? 0 : after.byteCount());
  }

  /** What it does to some of its tables; null if it concerns none of them. */
  public @Nullable MinedChange keeping(Predicate<TableVersion> kept) {
    return keepingPlaces(place -> kept.test(tables.get(place)));
  }

  /** A statement on several tables as one change for each. */
  public List<MinedChange> byTable() {
    if (tables.size() == 1) {
      return List.of(this);
    }
    return tables.stream()
        .map(TableVersion::id)
        .distinct()
        .map(id -> requireNonNull(keeping(table -> table.id().equals(id))))
        .toList();
  }

  /** The same as {@link #keeping}, by places in {@link #tables}. */
  public @Nullable MinedChange keepingPlaces(IntPredicate kept) {
    if (tables.size() == 1) {
      return kept.test(0) ? this : null;
    }
    List<Integer> places = IntStream.range(0, tables.size()).filter(kept).boxed().toList();
    if (places.isEmpty()) {
      return null;
    }
    Change part = change;
    if (change instanceof Change.Truncate truncate) {
      part = new Change.Truncate(at(places, truncate.tables()), truncate.restartIdentity());
    } else if (change instanceof Change.Ddl ddl) {
      part = new Change.Ddl(ddl.command(), at(places, ddl.steps()));
    }
    return new MinedChange(transaction, user, part, at(places, tables));
  }

  private static <T> List<T> at(List<Integer> places, List<T> items) {
    return places.stream().map(items::get).toList();
  }

  /** Looks up the change's tables by their ids in the dictionary. */
  public static MinedChange of(
      Transaction transaction,
      @Nullable String user,
      Change change,
      IntFunction<TableVersion> dictionary) {
    return new MinedChange(
        transaction,
        user,
        change,
        change instanceof Change.RowChange row
            ? List.of(dictionary.apply(row.table()))
            : Change.tablesOf(change).stream().map(dictionary::apply).toList());
  }
}
