package dev.hubcap.router.rules;

import dev.cel.common.CelIssue;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import java.util.Optional;

/** Checks an expression as far as that goes without its table. */
public final class Syntax {
  private static final CelParser PARSER = CelParserFactory.standardCelParserBuilder().build();

  private Syntax() {}

  /** What is wrong, without the expression's own text. */
  public static Optional<String> faultIn(String expression) {
    return PARSER.parse(expression).getErrors().stream()
        .findFirst()
        .map(CelIssue::getSourceLocation)
        .map(
            place ->
                "not a CEL expression, at character %d; write ==, &&, || and == null for SQL's =, AND, OR and IS NULL"
                    .formatted(place.getColumn() + 1));
  }
}
