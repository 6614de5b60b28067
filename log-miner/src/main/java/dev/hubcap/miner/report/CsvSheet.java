package dev.hubcap.miner.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RFC 4180, in which text is always quoted, so that NULL is the only empty field. */
final class CsvSheet implements Sheet {
  /** What a spreadsheet would run, also after blanks. The apostrophe keeps the guard reversible. */
  private static final Pattern FORMULA =
      Pattern.compile("['\\t\\r\\n]|[\\s\\h\\p{Cc}\\p{Cf}]*+[=+\\-@\\uFF1D\\uFF0B\\uFF0D\\uFF20]");

  private final CellText text;
  private final PrintWriter out;
  private @Nullable List<@Nullable Object> heading;

  CsvSheet(List<String> columns, CellText text, PrintWriter out) {
    this.text = text;
    this.out = out;
    this.heading = new ArrayList<@Nullable Object>(columns);
  }

  @Override
  public boolean add(List<@Nullable Object> cells) {
    finish();
    write(cells);
    return true;
  }

  @Override
  public void finish() {
    if (heading != null) {
      write(heading);
      heading = null;
    }
  }

  private void write(List<@Nullable Object> cells) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < cells.size(); column++) {
      Object cell = cells.get(column);
      line.append(column == 0 ? "" : ",");
      if (cell instanceof Number) {
        line.append(cell);
      } else if (cell != null) {
        String value = text.of(cell);
        line.append(FORMULA.matcher(value).lookingAt() ? "\"'" : "\"")
            .append(value.replace("\"", "\"\""))
            .append('"');
      }
    }
    out.append(line).append('\n');
  }
}
