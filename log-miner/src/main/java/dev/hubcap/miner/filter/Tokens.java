package dev.hubcap.miner.filter;

import dev.hubcap.miner.BadRequestException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A condition's words, names, literals and signs, in order. */
final class Tokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+(?:(?<WORD>[\\p{L}_][\\p{L}\\p{N}_$]*+)|\"(?<NAME>(?:[^\"]++|\"\")++)\"|'(?<STRING>(?:[^']++|'')*+)'"
              + "|(?<NUMBER>[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,4})?)|(?<SIGN><>|!=|<=|>=|==|[=<>(),.]))");

  private final String text;
  private int place;

  enum Kind {
    WORD,
    NAME,
    STRING,
    NUMBER,
    SIGN
  }

  Tokens(String text) {
    this.text = text.strip();
  }

  boolean isAtEnd() {
    return place == text.length();
  }

  /** Takes the next token if it is of this kind, and returns it without its quotes. */
  @Nullable String take(Kind kind) {
    Matcher next = TOKEN.matcher(text).region(place, text.length());
    String token = next.lookingAt() ? next.group(kind.name()) : null;
    if (token == null) {
      return null;
    }
    place = next.end();
    return switch (kind) {
      case NAME -> token.replace("\"\"", "\"");
      case STRING -> token.replace("''", "'");
      case WORD, NUMBER, SIGN -> token;
    };
  }

  /** Takes these words or signs if they all come next. */
  boolean take(String... expected) {
    int start = place;
    for (String token : expected) {
      if (!token.equalsIgnoreCase(
          take(Character.isLetter(token.charAt(0)) ? Kind.WORD : Kind.SIGN))) {
        place = start;
        return false;
      }
    }
    return true;
  }

  void require(String token) {
    if (!take(token)) {
      throw expected(token);
    }
  }

  BadRequestException expected(String what) {
    return new BadRequestException(
        "--where: expected %s %s. A condition reads like: price > 10 AND note IS NOT NULL. For functions and arithmetic, use --query."
            .formatted(what, isAtEnd() ? "at the end" : "at: " + text.substring(place).strip()));
  }
}
