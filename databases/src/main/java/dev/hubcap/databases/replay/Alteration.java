package dev.hubcap.databases.replay;

import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a step of DDL means for the rows that were written before it. */
public sealed interface Alteration {
  record None() implements Alteration {}

  record SchemaRename(String from, String to) implements Alteration {}

  /**
   * A step on a table.
   *
   * @param before the same as after for a new table. Its key is not known
   * @param converted the ids of columns whose old values no longer fit
   * @param fills by the ids of added columns, what the existing rows got
   * @param fromDigest stands for the whole definition before the statement; empty if there was none
   */
  record OfTable(
      Stage stage,
      TableVersion before,
      TableVersion after,
      List<String> converted,
      Map<String, @Nullable String> fills,
      String fromDigest,
      String toDigest)
      implements Alteration {}

  enum Stage {
    /** Rows that the statement worked out may follow, until it closes. */
    OPENS,
    /** The same, and it first empties the table. */
    EMPTIES,
    CLOSES,
    DROPS
  }
}
