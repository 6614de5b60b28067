package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * The settings on which a value's text depends. They are pinned wherever text is written or read,
 * so that it means the same on every node, whatever the server's or the role's defaults are.
 */
public final class TextSettings {
  private static final List<String> SETTINGS =
      List.of(
          "DateStyle = 'ISO, YMD'",
          "IntervalStyle = 'postgres'",
          "TimeZone = 'UTC'",
          "bytea_output = 'hex'",
          "extra_float_digits = 3",
          "lc_monetary = 'C'",
          "xmloption = 'content'",
          "array_nulls = on",
          "standard_conforming_strings = on",
          "quote_all_identifiers = off");

  private TextSettings() {}

  /** Statements for a session. The path decides how a regclass and its kin are spelt. */
  public static String forSession() {
    return SETTINGS.stream()
        .collect(joining("; SET ", "SET ", "; SET search_path = pg_catalog, pg_temp"));
  }

  /** Clauses for a function, which runs in a user's session. */
  static String forFunction() {
    return SETTINGS.stream().collect(joining("\n  SET ", "\n  SET ", ""));
  }
}
