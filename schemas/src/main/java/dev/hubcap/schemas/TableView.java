package dev.hubcap.schemas;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a spoke's rules make of one of the hub's tables. Rows are the hub's unless it says
 * otherwise.
 */
public interface TableView {
  /** Whether the spoke does not have the table at all. */
  boolean isAbsent();

  /**
   * The spoke's names and columns, with the hub's ids. It has masked and added columns, and lacks
   * dropped ones.
   */
  TableVersion version();

  /**
   * The row as the spoke gets it, in {@link #version}; null if it is kept from the spoke.
   *
   * @throws RuleException if a rule fails on the row
   */
  @Nullable Row show(Row row);

  /** The spoke's columns that get their first value from the hub, and are then its own. */
  List<String> ownColumns();

  /** Whether the rules let the spoke be without a row that it is shown, as after a purge. */
  boolean mayLack(Row row);

  /** Whether the rules let the spoke hold this row of its own {@link #version}, with none shown. */
  boolean mayKeep(Row atSpoke);

  /** Whether the rules let the spoke hold other values than it is shown. */
  boolean mayDiffer(Row row);

  /** Changes whenever what {@link #show} gives may. */
  String fingerprint();
}
