package dev.hubcap.miner.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes rows whose cells are null, text, numbers, booleans, instants or {@link NamedRow}s. */
@FunctionalInterface
public interface Sheet {
  /** Returns whether it wants another. */
  boolean add(List<@Nullable Object> cells);

  /** Writes what it has held back. */
  default void finish() {}
}
