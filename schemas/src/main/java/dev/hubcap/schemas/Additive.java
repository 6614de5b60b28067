package dev.hubcap.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Exact arithmetic on the text of integer and numeric columns. */
public final class Additive {
  private Additive() {}

  /**
   * The current value moved by the difference from before to after. Null where one of the three is
   * no finite number, and so there is no difference.
   */
  public static byte @Nullable [] move(int column, Row current, Row before, Row after) {
    BigDecimal now = number(current.text(column));
    BigDecimal from = number(before.text(column));
    BigDecimal to = number(after.text(column));
    return now == null || from == null || to == null
        ? null
        : now.add(to).subtract(from).toPlainString().getBytes(UTF_8);
  }

  private static @Nullable BigDecimal number(@Nullable String text) {
    try {
      return text == null ? null : new BigDecimal(text);
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
