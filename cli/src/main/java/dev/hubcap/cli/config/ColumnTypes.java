package dev.hubcap.cli.config;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The types that an added column can have. They reach DDL, so only these spellings pass. */
final class ColumnTypes {
  private static final Map<String, String> ALIASES =
      Map.of(
          "int", "integer",
          "bool", "boolean",
          "timestamp", "timestamp without time zone",
          "timestamptz", "timestamp with time zone");
  private static final Pattern KNOWN =
      Pattern.compile(
          "text|smallint|integer|bigint|boolean|double precision|date|uuid|bytea|timestamp with(out)? time zone"
              + "|character varying\\([1-9]\\d{0,6}\\)|numeric(\\([1-9]\\d{0,2},\\d{1,3}\\))?");

  private ColumnTypes() {}

  /** Returns the type as the server prints it. */
  static String parse(String text) {
    String type =
        text.toLowerCase(Locale.ROOT).replace(", ", ",").replace("varchar(", "character varying(");
    type = ALIASES.getOrDefault(type, type);
    if (!KNOWN.matcher(type).matches()) {
      throw new IllegalArgumentException(
          "expected text, varchar(n), smallint, integer, bigint, numeric, \"numeric(p,s)\", double precision, boolean, date, timestamp, timestamptz, uuid or bytea");
    }
    return type;
  }
}
