package dev.hubcap.cli.config;

import dev.hubcap.schemas.registry.RegistryAccess;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which schema registry a deployment uses.
 *
 * @param external one that the user runs; if absent, {@code run} hosts an instance
 * @param secretFile admits further instances
 * @param instances their addresses, tried after that of {@code run}
 * @param cleanUpEvery absent if clean-up is only on demand
 */
public record RegistrySettings(
    @Nullable RegistryAccess external,
    @Nullable Path secretFile,
    List<URI> instances,
    @Nullable Duration cleanUpEvery) {
  static final Duration WEEK = Duration.ofDays(7);
  public static final RegistrySettings DEFAULT = new RegistrySettings(null, null, List.of(), WEEK);

  public RegistrySettings {
    instances = List.copyOf(instances);
  }

  /** Whether every address is that of {@code run}. */
  public boolean isOnlyInRun() {
    return external == null && instances.isEmpty();
  }
}
