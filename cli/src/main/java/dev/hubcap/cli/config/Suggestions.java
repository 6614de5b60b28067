package dev.hubcap.cli.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Guesses which word was meant. */
public final class Suggestions {
  private static final int MIN_PREFIX = 3;

  private Suggestions() {}

  /** For a parser: returns the name if it is known. */
  static String oneOf(String name, List<String> known, String kind) {
    if (!known.contains(name)) {
      throw new IllegalArgumentException(
          "no such %s; %s"
              .formatted(
                  kind,
                  closest(name, known)
                      .map(meant -> "did you mean " + meant + "?")
                      .orElse(
                          known.isEmpty()
                              ? "the file has none"
                              : "expected one of " + String.join(", ", known))));
    }
    return name;
  }

  /**
   * The candidate that is fewest typos away, if it is near; else one that the word abbreviates or
   * extends. Case is ignored, and the first of equals wins.
   */
  public static Optional<String> closest(String word, Collection<String> candidates) {
    int typos = Math.max(1, Math.min(3, word.length() / 3));
    return within(typos, word, candidates)
        .or(
            () ->
                candidates.stream()
                    .filter(candidate -> oneStartsTheOther(word, candidate))
                    .findFirst());
  }

  static Optional<String> within(int typos, String word, Collection<String> candidates) {
    return candidates.stream()
        .filter(candidate -> Math.abs(candidate.length() - word.length()) <= typos)
        .filter(candidate -> distance(word, candidate) <= typos)
        .min(Comparator.comparingInt(candidate -> distance(word, candidate)));
  }

  private static boolean oneStartsTheOther(String a, String b) {
    int shared = Math.min(a.length(), b.length());
    return shared >= MIN_PREFIX && a.regionMatches(true, 0, b, 0, shared);
  }

  /** Edit distance in which swapping two neighbours is one typo, as it is on a keyboard. */
  private static int distance(String word, String candidate) {
    String a = word.toLowerCase(Locale.ROOT);
    String b = candidate.toLowerCase(Locale.ROOT);
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
