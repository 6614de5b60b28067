package dev.hubcap.miner.report;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.ChangeSql;
import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.KeyText;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns changes into rows of cells. It works out only the columns that are asked for. */
public final class Listing {
  /** What stands in the dictionary for an object that has no schema. */
  private static final TableName NO_TABLE = new TableName("hubcap", "object");

  private final List<Field> fields;
  private final ChangeSql sql;

  public Listing(List<Field> fields, ChangeSql sql) {
    this.fields = fields;
    this.sql = sql;
  }

  /** Gives the sheet a row for each change and table, until it wants no more. */
  public void write(ChangeStream changes, Sheet sheet) {
    for (MinedChange change = changes.next(); change != null; change = changes.next()) {
      for (MinedChange part : change.byTable()) {
        List<@Nullable Object> cells = new ArrayList<>(fields.size());
        fields.forEach(field -> cells.add(cell(field, part)));
        if (!sheet.add(cells)) {
          return;
        }
      }
    }
  }

  private @Nullable Object cell(Field field, MinedChange change) {
    Transaction transaction = change.transaction();
    TableVersion table = change.table();
    boolean isOutcome = change.operation() == Operation.CONFLICT;
    return switch (field) {
      case SCN -> change.scn();
      case COMMIT_TIME -> transaction.time();
      case ORIGIN -> transaction.origin();
      case TAG -> hex(transaction.tag());
      case USER_TAG -> hex(transaction.userTag());
      case XID -> transaction.isLogged() ? transaction.commit().transactionId() : null;
      case LSN -> transaction.isLogged() ? transaction.lsn() : null;
      case USER_NAME -> change.user();
      case SCHEMA_NAME -> table.name().equals(NO_TABLE) ? null : table.name().schema();
      case TABLE_NAME -> table.name().equals(NO_TABLE) ? null : table.name().table();
      case OPERATION -> change.operation().name();
      case ROW_KEY -> KeyText.of(table, change.key());
      case DETAIL -> detail(change);
      case BYTES -> change.byteCount();
      case OLD_ROW -> named(table, change.before());
      case NEW_ROW -> named(table, change.after());
      case INCOMING_ROW ->
          change.change() instanceof Change.Conflict conflict
              ? named(table, conflict.incoming())
              : null;
      // What an outcome changed has a row of its own, so SQL here would do it twice.
      case REDO_SQL -> isOutcome ? null : nullIfEmpty(sql.redo(change.change(), change::version));
      case UNDO_SQL -> isOutcome ? null : sql.undo(change.change(), change::version).orElse(null);
    };
  }

  private static @Nullable String detail(MinedChange change) {
    if (change.change() instanceof Change.Conflict conflict) {
      return "%s%s, rule %s: %s"
          .formatted(
              conflict.kind(),
              conflict.rival() == null ? "" : " with " + conflict.rival(),
              conflict.rule(),
              conflict.outcome());
    } else if (change.change() instanceof Change.Ddl ddl) {
      return ddl.command();
    }
    return change.operation() == Operation.EVENT ? requireNonNull(change.after()).text(0) : null;
  }

  private static @Nullable NamedRow named(TableVersion table, @Nullable Row row) {
    return row == null ? null : new NamedRow(table, row);
  }

  private static @Nullable String hex(@Nullable Tag tag) {
    return tag == null ? null : tag.hex();
  }

  private static @Nullable String nullIfEmpty(String text) {
    return text.isEmpty() ? null : text;
  }
}
