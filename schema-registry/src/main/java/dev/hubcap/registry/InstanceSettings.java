package dev.hubcap.registry;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one registry instance is told.
 *
 * @param id the live instance with the lowest is master
 * @param url where the other instances reach this one
 * @param secret admits instances to each other; without one, this instance is the only one
 * @param token what clients must send, if anything
 * @param caFile certificates to trust in other instances, besides the JDK's
 */
public record InstanceSettings(
    String deployment,
    int id,
    URI url,
    @Nullable String secret,
    @Nullable String token,
    @Nullable Path caFile) {
  /** The id of the instance inside {@code run}. */
  public static final int LAST_ID = Integer.MAX_VALUE;

  @Override
  public String toString() {
    return "InstanceSettings[%s, %d, %s]".formatted(deployment, id, url);
  }
}
