package dev.hubcap.miner.report;

import java.io.PrintWriter;
import java.time.ZoneId;
import java.util.List;

/** How rows are printed. */
public enum Format {
  TABLE,
  CSV,
  JSON;

  /** Times are shown in the zone, but in JSON in UTC. */
  public Sheet sheet(List<String> columns, ZoneId zone, PrintWriter out) {
    return switch (this) {
      case TABLE -> new TextSheet(columns, new CellText(zone), out);
      case CSV -> new CsvSheet(columns, new CellText(zone), out);
      case JSON -> new JsonSheet(columns, out);
    };
  }
}
