package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Quoting for SQL that passes through files, terminals and psql. What a terminal or an editor might
 * act on is escaped, so a name or a value never spans lines.
 */
final class ScriptText {
  private ScriptText() {}

  static String name(String identifier) {
    return isPlain(identifier)
        ? Sql.name(identifier)
        : "U&" + escape(Sql.name(identifier).replace("\\", "\\\\"), "\\");
  }

  static String name(TableName table) {
    return name(table.schema()) + "." + name(table.table());
  }

  static String names(List<String> identifiers) {
    return identifiers.stream().map(ScriptText::name).collect(joining(", "));
  }

  static String literal(@Nullable String text) {
    String literal = Sql.literal(text);
    return isPlain(literal)
        ? literal
        : escape((literal.charAt(0) == 'E' ? "" : "E") + literal, "\\u");
  }

  /** The values, with commas between them. */
  static String literals(Row row) {
    StringJoiner literals = new StringJoiner(", ");
    for (int place = 0; place < row.size(); place++) {
      literals.add(literal(row.text(place)));
    }
    return literals.toString();
  }

  static String array(List<String> texts) {
    return texts.stream().map(ScriptText::literal).collect(joining(", ", "ARRAY[", "]::text[]"));
  }

  static String comment(String text) {
    return "-- " + escape(text, "\\u") + "\n";
  }

  /** Neither psql nor the driver looks inside. */
  static String dollarQuoted(String text) {
    // The text may end in the quote's first part.
    String quote = Sql.dollarQuote(text + "$");
    return quote + text + quote;
  }

  /** Takes a block of PL/pgSQL. */
  static String block(String code) {
    return "DO " + dollarQuoted(" " + code + " ") + ";\n";
  }

  private static boolean isPlain(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (isHidden(text.charAt(index))) {
        return false;
      }
    }
    return true;
  }

  /** Controls, line separators, and the marks that turn the direction of writing. */
  private static boolean isHidden(char unit) {
    return Character.isISOControl(unit)
        || (unit >= 0x2028 && unit <= 0x202e)
        || (unit >= 0x2066 && unit <= 0x2069);
  }

  private static String escape(String text, String prefix) {
    StringBuilder escaped = new StringBuilder(text.length() + 16);
    for (int index = 0; index < text.length(); index++) {
      char unit = text.charAt(index);
      if (isHidden(unit)) {
        escaped.append(prefix).append(Integer.toHexString(0x10000 | unit), 1, 5);
      } else {
        escaped.append(unit);
      }
    }
    return escaped.toString();
  }
}
