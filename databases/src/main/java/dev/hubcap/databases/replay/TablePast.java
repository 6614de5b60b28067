package dev.hubcap.databases.replay;

import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What earlier DDL has made of a table, for the rows of a node that had not yet heard of it.
 * Columns go by their ids. A baseline stores this, so the names are part of its format.
 *
 * @param fills for each added column, what the existing rows got
 */
public record TablePast(
    List<TableName> formerNames,
    List<String> droppedColumns,
    List<String> convertedColumns,
    Map<String, @Nullable String> fills) {}
