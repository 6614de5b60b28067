package dev.hubcap.schemas.registry;

import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a registry.
 *
 * @param addresses each may have a path prefix, and {@code user:password@} for basic authentication
 * @param caFile certificates to trust besides the JDK's, in PEM
 */
public record RegistryAccess(List<URI> addresses, @Nullable Path caFile) {
  /** Throws {@link IllegalArgumentException}, with a message that quotes no address. */
  public RegistryAccess {
    addresses = List.copyOf(addresses);
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("At least one registry address is needed.");
    }
    addresses.forEach(RegistryAddress::new);
  }

  /** The address, which has no credentials yet, with these. */
  public static URI withLogin(URI address, String user, String password) {
    return URI.create(
        "%s://%s:%s@%s%s"
            .formatted(
                address.getScheme(),
                encode(user),
                encode(password),
                address.getRawAuthority(),
                address.getRawPath()));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  /** Shows no credentials. */
  @Override
  public String toString() {
    return String.join(
        ", ", addresses.stream().map(address -> new RegistryAddress(address).toString()).toList());
  }
}
