package dev.hubcap.miner;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes in SCN order. It never ends inside a transaction, and holds no transaction whole. */
@FunctionalInterface
public interface ChangeStream extends AutoCloseable {
  /** Null at the end. */
  @Nullable MinedChange next();

  @Override
  default void close() {}

  default void forEach(Consumer<MinedChange> action) {
    for (MinedChange change = next(); change != null; change = next()) {
      action.accept(change);
    }
  }
}
