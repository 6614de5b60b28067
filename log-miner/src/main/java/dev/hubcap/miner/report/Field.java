package dev.hubcap.miner.report;

import dev.hubcap.miner.BadRequestException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** A column of the listing, and of the table that a query sees. No name is a word of SQL's. */
public enum Field {
  SCN,
  COMMIT_TIME,
  ORIGIN,
  TAG,
  USER_TAG,
  XID,
  LSN,
  USER_NAME,
  SCHEMA_NAME,
  TABLE_NAME,
  OPERATION,
  ROW_KEY,
  DETAIL,
  BYTES,
  OLD_ROW,
  NEW_ROW,
  INCOMING_ROW,
  REDO_SQL,
  UNDO_SQL;

  public static final List<Field> ALL = List.of(values());

  /** On a terminal the SQL shows the rows. */
  public static final List<Field> BRIEF =
      List.copyOf(
          EnumSet.complementOf(EnumSet.of(USER_TAG, BYTES, OLD_ROW, NEW_ROW, INCOMING_ROW)));

  public static Field named(String label) {
    return ALL.stream()
        .filter(field -> field.label().equalsIgnoreCase(label.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new BadRequestException(
                    "There is no column '%s'. The columns are %s."
                        .formatted(label, String.join(", ", labels(ALL)))));
  }

  public static List<String> labels(List<Field> fields) {
    return fields.stream().map(Field::label).toList();
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isNumber() {
    return this == SCN || this == XID || this == BYTES;
  }
}
