package dev.hubcap.miner.report;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;

/** Spells cells as text. */
public final class CellText {
  private final DateTimeFormatter times;

  public CellText(ZoneId zone) {
    this.times =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSxxx", Locale.ROOT).withZone(zone);
  }

  public String of(Object cell) {
    if (cell instanceof Instant time) {
      return times.format(time);
    }
    return cell instanceof NamedRow row ? row.json(false) : cell.toString();
  }

  /** Spells out all that could drive a terminal, break a line or turn its direction. */
  static String harmless(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int place = 0; place < text.length(); place++) {
      char unit = text.charAt(place);
      if (unit == '\n' || unit == '\t') {
        shown.append(unit == '\n' ? "\\n" : "\\t");
      } else if (Character.isISOControl(unit)) {
        shown.append("\\x").append(HexFormat.of().toHexDigits((byte) unit));
      } else if (movesText(unit)) {
        shown.append("\\u").append(HexFormat.of().toHexDigits(unit));
      } else {
        shown.append(unit);
      }
    }
    return shown.toString();
  }

  /** Unicode's own line breaks, and its marks of direction. */
  static boolean movesText(char unit) {
    return unit == 0x061c
        || unit == 0x200e
        || unit == 0x200f
        || (unit >= 0x2028 && unit <= 0x202e)
        || (unit >= 0x2066 && unit <= 0x2069);
  }
}
