package dev.hubcap.feeds;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits the text that PostgreSQL writes for an array whose delimiter is the comma. */
final class ArrayText {
  private ArrayText() {}

  /** Null if the array has several dimensions or does not start at 1, which a list cannot say. */
  static @Nullable List<@Nullable String> elements(String text) {
    if (!text.startsWith("{") || text.startsWith("{{") || !text.endsWith("}")) {
      return null;
    }
    List<@Nullable String> elements = new ArrayList<>();
    int end = text.length() - 1;
    for (int place = 1; place < end; place++) {
      boolean quoted = text.charAt(place) == '"';
      StringBuilder element = new StringBuilder();
      if (quoted) {
        for (place++; place < end && text.charAt(place) != '"'; place++) {
          element.append(text.charAt(text.charAt(place) == '\\' ? ++place : place));
        }
        place++;
      } else {
        for (; place < end && text.charAt(place) != ','; place++) {
          element.append(text.charAt(place));
        }
      }
      elements.add(!quoted && "NULL".contentEquals(element) ? null : element.toString());
    }
    return elements;
  }
}
