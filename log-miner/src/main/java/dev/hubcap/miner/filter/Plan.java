package dev.hubcap.miner.filter;

import dev.hubcap.schemas.TableVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table version is searched.
 *
 * @param named whether the filter's schemas and tables take it in
 * @param namedBy those of the filter's tables that do
 * @param key null if no key that was asked for could be one of this table's
 * @param where null if the table lacks a column of the condition
 */
record Plan(
    TableVersion table,
    boolean named,
    List<String> namedBy,
    @Nullable KeyMatch key,
    @Nullable RowTest where) {
  boolean fits(Filter filter) {
    return named && (filter.keys().isEmpty() || key != null) && !lacksColumn(filter);
  }

  boolean lacksColumn(Filter filter) {
    return filter.where() != null && where == null;
  }
}
