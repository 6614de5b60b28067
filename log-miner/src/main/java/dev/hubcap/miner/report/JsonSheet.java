package dev.hubcap.miner.report;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON Lines: an object for each row. */
final class JsonSheet implements Sheet {
  private final List<String> names = new ArrayList<>();
  private final PrintWriter out;

  /** A query may give two columns one name, and a reader would then keep only one. */
  JsonSheet(List<String> columns, PrintWriter out) {
    this.out = out;
    for (String column : columns) {
      String name = column;
      for (int copy = 2; names.contains(name); copy++) {
        name = column + "_" + copy;
      }
      names.add(name);
    }
  }

  @Override
  public boolean add(List<@Nullable Object> cells) {
    StringBuilder line = new StringBuilder("{");
    for (int column = 0; column < cells.size(); column++) {
      Object cell = cells.get(column);
      quote(line.append(column == 0 ? "" : ","), names.get(column)).append(':');
      if (cell == null || cell instanceof Number || cell instanceof Boolean) {
        line.append(cell);
      } else if (cell instanceof NamedRow row) {
        line.append(row.json(false));
      } else {
        quote(line, cell.toString());
      }
    }
    out.append(harmless(line)).append("}\n");
    return true;
  }

  /** JSON lets these stand bare, but a terminal obeys them. Only a string can hold one. */
  private static StringBuilder harmless(StringBuilder json) {
    StringBuilder escaped = new StringBuilder(json.length());
    for (int place = 0; place < json.length(); place++) {
      char unit = json.charAt(place);
      if (Character.isISOControl(unit) || CellText.movesText(unit)) {
        escaped.append("\\u").append(HexFormat.of().toHexDigits(unit));
      } else {
        escaped.append(unit);
      }
    }
    return escaped;
  }

  static StringBuilder quote(StringBuilder json, String text) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    return json.append('"');
  }
}
