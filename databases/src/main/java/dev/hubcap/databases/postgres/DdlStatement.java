package dev.hubcap.databases.postgres;

import static dev.hubcap.databases.postgres.ScriptText.block;
import static dev.hubcap.databases.postgres.ScriptText.dollarQuoted;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * DDL for a database that cannot be asked what it has. Where a node's replay would look first, this
 * tries, and names the errors that mean there was nothing to do.
 *
 * @param excuses PL/pgSQL's names for those errors
 * @param condition SQL that must hold for the statement to be due; empty if it always is
 * @param incidental whether it only prepares for what the origin's statement did
 */
record DdlStatement(String sql, List<String> excuses, String condition, boolean incidental) {
  static final List<String> EXISTS =
      List.of(
          "duplicate_object",
          "duplicate_table",
          "duplicate_schema",
          "duplicate_function",
          "duplicate_column");
  static final List<String> MISSING =
      List.of(
          "undefined_object",
          "undefined_table",
          "undefined_function",
          "undefined_column",
          "invalid_schema_name");
  static final List<String> NO_SUCH_ROLE = List.of("undefined_object");

  /** What psql or the driver might take for a variable, a command or a statement's end. */
  private static final Pattern DELICATE = Pattern.compile("(?<!:):(?!:)|[\\\\\\p{Cc}]");

  DdlStatement(String sql) {
    this(sql, List.of(), "", false);
  }

  /** Takes PL/pgSQL that ends with a semicolon. */
  static DdlStatement ofCode(String code) {
    return new DdlStatement("DO " + dollarQuoted(" " + code + " ")).asIncidental();
  }

  /** Has a sequence give nothing before the value. */
  static DdlStatement advancing(String sequence, Number nextFree) {
    return ofCode(
            "BEGIN PERFORM setval(%s, %s, false); END"
                .formatted(ScriptText.literal(sequence), ScriptText.literal(nextFree.toString())))
        .excusing(List.of("numeric_value_out_of_range", "undefined_table"));
  }

  DdlStatement excusing(List<String> more) {
    return new DdlStatement(
        sql,
        Stream.concat(excuses.stream(), more.stream()).distinct().toList(),
        condition,
        incidental);
  }

  DdlStatement onlyIf(String due) {
    return new DdlStatement(sql, excuses, due, incidental);
  }

  DdlStatement asIncidental() {
    return new DdlStatement(sql, excuses, condition, true);
  }

  String forScript() {
    if (excuses.isEmpty() && condition.isEmpty() && !DELICATE.matcher(sql).find()) {
      return sql + ";\n";
    }
    String run = "EXECUTE " + dollarQuoted(sql) + ";";
    return block(
        "BEGIN "
            + (condition.isEmpty() ? run : "IF " + condition + " THEN " + run + " END IF;")
            + (excuses.isEmpty()
                ? ""
                : " EXCEPTION WHEN " + String.join(" OR ", excuses) + " THEN NULL;")
            + " END");
  }
}
