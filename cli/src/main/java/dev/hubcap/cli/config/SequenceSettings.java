package dev.hubcap.cli.config;

import java.util.List;

/** The {@code sequences} block. Patterns are as in {@link TableSelection}. */
public record SequenceSettings(int maxNodes, List<String> exclude) {
  public SequenceSettings {
    exclude = List.copyOf(exclude);
  }
}
