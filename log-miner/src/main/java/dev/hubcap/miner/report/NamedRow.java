package dev.hubcap.miner.report;

import dev.hubcap.miner.filter.ValueKind;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.regex.Pattern;

/** A row as a cell: a JSON object by its columns' names. */
public record NamedRow(TableVersion table, Row row) {
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

  /** Every value is a string unless asked, since most readers of JSON round numbers. */
  public String json(boolean bareNumbers) {
    StringBuilder json = new StringBuilder("{");
    for (int place = 0; place < row.size(); place++) {
      TableVersion.Column column = table.columns().get(place);
      String text = row.text(place);
      JsonSheet.quote(json.append(place == 0 ? "" : ","), column.name()).append(':');
      if (text == null
          || (bareNumbers
              && ValueKind.of(column.type()) == ValueKind.NUMBER
              && JSON_NUMBER.matcher(text).matches())) {
        json.append(text);
      } else {
        JsonSheet.quote(json, text);
      }
    }
    return json.append('}').toString();
  }
}
