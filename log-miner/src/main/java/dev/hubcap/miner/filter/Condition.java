package dev.hubcap.miner.filter;

import dev.hubcap.miner.Renames;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row condition in the part of SQL that needs no functions. The rules' CEL would not do: it
 * rounds numbers, and fails on a NULL where SQL only says no.
 */
public final class Condition {
  private static final int DEEPEST = 200;
  private static final Map<String, IntPredicate> COMPARISONS =
      Map.of(
          "=", order -> order == 0,
          "==", order -> order == 0,
          "<>", order -> order != 0,
          "!=", order -> order != 0,
          "<", order -> order < 0,
          "<=", order -> order <= 0,
          ">", order -> order > 0,
          ">=", order -> order >= 0);

  private final String text;
  private final Tokens tokens;
  private final Part whole;
  private int depth;

  @FunctionalInterface
  private interface Part {
    RowTest bind(Binding table);

    default Part negatedIf(boolean negated) {
      return negated ? table -> bind(table).negated() : this;
    }
  }

  /** Throws {@link BadRequestException} if the text is no condition. */
  public Condition(String text) {
    this.text = text;
    this.tokens = new Tokens(text);
    this.whole = or();
    if (!tokens.isAtEnd()) {
      throw tokens.expected("a comparison, AND or OR");
    }
  }

  public String text() {
    return text;
  }

  /** Null if the table lacks one of the columns. */
  @Nullable RowTest bind(TableVersion table, Renames renames) {
    Binding binding = new Binding(table, renames);
    return binding.finish(whole.bind(binding));
  }

  private Part or() {
    return combined(separated("OR", () -> combined(separated("AND", this::not), false)), true);
  }

  private Part not() {
    if (++depth > DEEPEST) {
      throw tokens.expected("less nesting");
    }
    Part part;
    if (tokens.take("NOT")) {
      part = not().negatedIf(true);
    } else if (tokens.take("(")) {
      part = or();
      tokens.require(")");
    } else {
      part = predicate(operand());
    }
    depth--;
    return part;
  }

  private Part predicate(Operand left) {
    for (Map.Entry<String, IntPredicate> sign : COMPARISONS.entrySet()) {
      if (tokens.take(sign.getKey())) {
        return comparison(left, operand(), sign.getValue());
      }
    }
    if (tokens.take("IS")) {
      boolean negated = tokens.take("NOT");
      return is(left).negatedIf(negated);
    }
    boolean negated = tokens.take("NOT");
    if (tokens.take("IN", "(")) {
      List<Part> each = separated(",", () -> comparison(left, operand(), order -> order == 0));
      tokens.require(")");
      return combined(each, true).negatedIf(negated);
    } else if (tokens.take("BETWEEN")) {
      Part low = comparison(left, operand(), order -> order >= 0);
      tokens.require("AND");
      Part high = comparison(left, operand(), order -> order <= 0);
      return combined(List.of(low, high), false).negatedIf(negated);
    } else if (tokens.take("LIKE")) {
      return like(left, false).negatedIf(negated);
    } else if (tokens.take("ILIKE")) {
      return like(left, true).negatedIf(negated);
    } else if (negated) {
      throw tokens.expected("IN, BETWEEN or LIKE");
    }
    return comparison(left, new Operand.Literal("t", false), order -> order == 0);
  }

  private Part is(Operand left) {
    if (tokens.take("NULL")) {
      return table -> table.isNull(left);
    }
    boolean distinct = tokens.take("DISTINCT", "FROM");
    boolean truth = !distinct && tokens.take("TRUE");
    if (!distinct && !truth && !tokens.take("FALSE")) {
      throw tokens.expected("NULL, TRUE, FALSE or DISTINCT FROM");
    }
    Operand right = distinct ? operand() : new Operand.Literal(truth ? "t" : "f", false);
    Part differs = table -> table.isDistinct(left, right);
    return differs.negatedIf(!distinct);
  }

  private Part like(Operand left, boolean ignoresCase) {
    String like = tokens.take(Tokens.Kind.STRING);
    if (like == null) {
      throw tokens.expected("a pattern in single quotes");
    }
    String regex =
        Pattern.compile("(?s)%+|\\\\?(.)")
            .matcher(like)
            .replaceAll(
                piece ->
                    piece.group(1) == null
                        ? ".*"
                        : piece.group().equals("_")
                            ? "."
                            : Matcher.quoteReplacement(Pattern.quote(piece.group(1))));
    return table -> table.like(left, regex, ignoresCase);
  }

  private Operand operand() {
    String number = tokens.take(Tokens.Kind.NUMBER);
    String literal = number != null ? number : tokens.take(Tokens.Kind.STRING);
    if (literal != null || tokens.take("NULL")) {
      return new Operand.Literal(literal, number != null);
    }
    boolean truth = tokens.take("TRUE");
    if (truth || tokens.take("FALSE")) {
      return new Operand.Literal(truth ? "t" : "f", false);
    }
    Operand.Image image =
        tokens.take("OLD", ".")
            ? Operand.Image.OLD
            : tokens.take("NEW", ".") ? Operand.Image.NEW : Operand.Image.EITHER;
    String quoted = tokens.take(Tokens.Kind.NAME);
    String name = quoted != null ? quoted : tokens.take(Tokens.Kind.WORD);
    if (name == null) {
      throw tokens.expected("a column or a value");
    }
    return new Operand.Column(image, name, quoted != null);
  }

  private List<Part> separated(String separator, Supplier<Part> next) {
    List<Part> parts = new ArrayList<>();
    do {
      parts.add(next.get());
    } while (tokens.take(separator));
    return parts;
  }

  private static Part comparison(Operand left, Operand right, IntPredicate order) {
    return table -> table.compare(left, right, order);
  }

  private static Part combined(List<Part> parts, boolean deciding) {
    return parts.size() == 1
        ? parts.get(0)
        : table ->
            RowTest.combined(parts.stream().map(part -> part.bind(table)).toList(), deciding);
  }
}
