package dev.hubcap.miner.report;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lines up a page of rows at a time, and repeats the heading only when a column has grown. SQL is
 * too long for a column, so beside other columns it stands beneath its row. Nothing is cut.
 */
final class TextSheet implements Sheet {
  private static final int PAGE_ROWS = 500;
  private static final int PAGE_CHARACTERS = 1_000_000;
  private static final int WIDEST = 64;
  private static final Map<String, String> BENEATH =
      Map.of(Field.REDO_SQL.label(), "  redo: ", Field.UNDO_SQL.label(), "  undo: ");

  private final List<String> columns;
  private final CellText text;
  private final PrintWriter out;
  private final int[] widths;
  private final boolean[] beneath;
  private final boolean[] numeric;
  private final List<List<String>> page = new ArrayList<>();
  private long characters;
  private boolean needsHeading = true;
  private boolean begun;

  TextSheet(List<String> columns, CellText text, PrintWriter out) {
    this.columns = columns;
    this.text = text;
    this.out = out;
    this.widths = columns.stream().map(CellText::harmless).mapToInt(TextSheet::width).toArray();
    this.numeric = new boolean[columns.size()];
    this.beneath = new boolean[columns.size()];
    boolean onlySql = BENEATH.keySet().containsAll(columns);
    for (int column = 0; column < columns.size(); column++) {
      beneath[column] = !onlySql && BENEATH.containsKey(columns.get(column));
    }
  }

  @Override
  public boolean add(List<@Nullable Object> cells) {
    List<String> row = new ArrayList<>(cells.size());
    for (int column = 0; column < cells.size(); column++) {
      Object cell = cells.get(column);
      String shown = cell == null ? "" : text.of(cell);
      if (!beneath[column]) {
        shown = CellText.harmless(shown);
        numeric[column] |= cell instanceof Number;
        needsHeading |= width(shown) > widths[column] && widths[column] < WIDEST;
        widths[column] = Math.max(widths[column], Math.min(WIDEST, width(shown)));
      }
      characters += shown.length();
      row.add(shown);
    }
    page.add(row);
    if (page.size() == PAGE_ROWS || characters > PAGE_CHARACTERS) {
      finish();
    }
    return true;
  }

  @Override
  public void finish() {
    if (needsHeading && !page.isEmpty()) {
      out.write(begun ? "\n" : "");
      writeLine(
          columns.stream().map(name -> CellText.harmless(name.toUpperCase(Locale.ROOT))).toList());
      needsHeading = false;
      begun = true;
    }
    for (List<String> row : page) {
      writeLine(row);
      writeBeneath(row);
    }
    page.clear();
    characters = 0;
  }

  private void writeLine(List<String> row) {
    StringBuilder line = new StringBuilder();
    int owed = 0;
    for (int column = 0; column < row.size(); column++) {
      String cell = row.get(column);
      if (!beneath[column]) {
        int padding = Math.max(0, widths[column] - width(cell));
        int before = numeric[column] ? padding : 0;
        if (!cell.isEmpty()) {
          line.append(" ".repeat(owed + before)).append(cell);
          owed = -before;
        }
        owed += padding + 2;
      }
    }
    out.append(line).append('\n');
  }

  private void writeBeneath(List<String> row) {
    for (int column = 0; column < row.size(); column++) {
      if (beneath[column] && !row.get(column).isEmpty()) {
        String lead = requireNonNull(BENEATH.get(columns.get(column)));
        for (String line : row.get(column).split("\n", -1)) {
          out.append(lead).append(CellText.harmless(line)).append('\n');
          lead = " ".repeat(lead.length());
        }
      }
    }
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
