package dev.hubcap.cli.config;

import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Explains a YAML syntax error in our own words. The parser's words quote the source, so they only
 * choose among fixed messages. See PasswordSafetyTest.
 */
final class SyntaxErrors {
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("(^ *|:)[\\u00A0\\u202F]");

  private SyntaxErrors() {}

  static ConfigException explain(MarkedYAMLException error, String text, Problems problems) {
    String problem = String.valueOf(error.getProblem());
    String context = String.valueOf(error.getContext());
    // The parser notices these two only further down; the mistake is where they began.
    boolean unclosed = context.contains("quoted scalar") && problem.startsWith("found unexpected");
    boolean noColon = context.contains("simple key");
    Mark mark = unclosed || noColon ? error.getContextMark() : error.getProblemMark();
    String line = text.lines().skip(mark.getLine()).findFirst().orElse("");
    int at =
        line.offsetByCodePoints(
            0, Math.min(mark.getColumn(), line.codePointCount(0, line.length())));

    // A no-break space makes text of its line, which may show only at the next line's colon.
    OptionalInt odd =
        IntStream.of(mark.getLine(), mark.getLine() - 1)
            .filter(
                index ->
                    index >= 0
                        && text.lines().skip(index).limit(1).anyMatch(NO_BREAK_SPACE.asPredicate()))
            .findFirst();

    String advice;
    if (line.startsWith("\t", at)
        || line.substring(0, line.length() - line.stripLeading().length()).contains("\t")) {
      advice = "use spaces in place of tabs";
    } else if (line.startsWith("${", at - 1)) {
      advice = "inside { } or [ ], put a value with a variable in quotes, as in \"${NAME}\"";
    } else if (line.startsWith("```")) {
      advice = "remove this Markdown code fence";
    } else if (unclosed) {
      advice = "this quote is never closed";
    } else if (odd.isPresent()) {
      return problems.fatal(
          odd.getAsInt() + 1,
          "not valid YAML: replace this line's no-break space with a plain space");
    } else if (noColon) {
      advice = "expected key: value, with a space after the colon";
    } else if (context.contains("double-quoted scalar")) {
      advice = "a backslash in double quotes starts an escape; use single quotes";
    } else if (context.contains("alias") || problem.startsWith("found undefined alias")) {
      advice =
          "* starts an alias and needs an earlier &anchor; put a value that starts with * in quotes";
    } else if (problem.startsWith("mapping values")) {
      advice =
          "unexpected colon; check the indentation and the space after the colon in the line above, or put the value in quotes";
    } else if (context.contains("flow mapping") || context.contains("flow sequence")) {
      advice =
          "expected a comma or the end of the %s from line %d; put values with punctuation in quotes"
              .formatted(
                  context.contains("mapping") ? "{ }" : "[ ]",
                  error.getContextMark().getLine() + 1);
    } else {
      advice = "check the indentation, and put values with punctuation in quotes";
    }
    return problems.fatal(
        mark.getLine() + 1, "not valid YAML at column " + (mark.getColumn() + 1) + ": " + advice);
  }
}
