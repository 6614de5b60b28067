package dev.hubcap.miner;

import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells a key as {@code --key} takes it. */
public final class KeyText {
  private KeyText() {}

  public static @Nullable String of(TableVersion table, @Nullable Row key) {
    if (key == null) {
      return null;
    }
    return IntStream.range(0, key.size())
        .mapToObj(place -> table.key().get(place) + "=" + key.text(place))
        .collect(joining(","));
  }
}
