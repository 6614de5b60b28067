package dev.hubcap.it.simulation;

import java.util.function.Supplier;

/** A guarantee that a history broke. */
final class Violation extends RuntimeException {
  enum Guarantee {
    EQUAL_NODES,
    EXACT_SUMS,
    EXACTLY_ONCE,
    NO_ECHO,
    WHOLE_AND_IN_ORDER,
    TRAFFIC_STOPS,
    HIDDEN_DATA_STAYS_HIDDEN,
    WINDOW_EMPTIES,
    FEW_CORRECTIONS,
    ONE_ROUND_TRIP,
    HUB_KEEPS_ITS_ROWS,
    NO_FALSE_DRIFT
  }

  final Guarantee guarantee;

  private Violation(Guarantee guarantee, String detail) {
    super(guarantee + ": " + detail);
    this.guarantee = guarantee;
  }

  static void unless(boolean holds, Guarantee guarantee, Supplier<String> detail) {
    if (!holds) {
      throw new Violation(guarantee, detail.get());
    }
  }
}
