package dev.hubcap.miner.filter;

import org.jspecify.annotations.Nullable;

/** One side of a comparison. */
sealed interface Operand {
  /** The text is null for NULL. */
  record Literal(@Nullable String text, boolean isNumber) implements Operand {}

  /** The name is as typed; one that was not in quotes is first tried in lower case. */
  record Column(Image image, String name, boolean quoted) implements Operand {}

  /** Which row a column is of. */
  enum Image {
    EITHER,
    OLD,
    NEW
  }
}
