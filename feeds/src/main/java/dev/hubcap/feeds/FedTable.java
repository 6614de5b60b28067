package dev.hubcap.feeds;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A table version under the names that a feed gives it.
 *
 * @param key the places of the key's columns; empty for a bag
 */
record FedTable(TableName name, List<Column> columns, List<Integer> key) {
  /** No former name is in use, or is another column's too. */
  record Column(String name, String type, List<String> formerNames) {}

  static FedTable of(TableVersion version, List<TablePast.Rename> renames) {
    List<String> ids = version.columnIds();
    List<String> names = new ArrayList<>(version.columnNames());
    Map<String, String> idsByFormerName = new LinkedHashMap<>();
    for (TablePast.Rename rename : renames) {
      for (TablePast.ColumnRename column : rename.columns()) {
        int place = ids.indexOf(column.id());
        // The new name is taken where this version still has a column that was dropped since.
        if (place >= 0 && names.get(place).equals(column.from()) && !names.contains(column.to())) {
          names.set(place, column.to());
        }
        idsByFormerName.put(column.from(), column.id());
      }
    }
    names.forEach(idsByFormerName::remove);
    List<Column> columns = new ArrayList<>();
    for (TableVersion.Column column : version.columns()) {
      columns.add(
          new Column(
              names.get(columns.size()),
              column.type(),
              idsByFormerName.entrySet().stream()
                  .filter(former -> former.getValue().equals(column.id()))
                  .map(Map.Entry::getKey)
                  .toList()));
    }
    return new FedTable(
        TablePast.follow(version.name(), renames),
        columns,
        Arrays.stream(version.keyPlaces()).boxed().toList());
  }
}
