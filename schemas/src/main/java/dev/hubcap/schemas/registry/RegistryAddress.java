package dev.hubcap.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A registry's base URI, with any credentials split off so that no message can show them. */
final class RegistryAddress {
  private final String base;
  private final @Nullable String authorization;

  RegistryAddress(URI uri) {
    String scheme = uri.getScheme();
    boolean web = "http".equalsIgnoreCase(scheme) || "https".equalsIgnoreCase(scheme);
    // An unescaped '/', '?' or '#' in a password moves part of it out of the user information.
    if (!web
        || uri.getHost() == null
        || uri.getRawPath().contains("@")
        || uri.getRawQuery() != null
        || uri.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "A registry address must look like http[s]://[user:password@]host[:port][/path], with"
              + " special characters in the password percent-encoded.");
    }
    String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
    base = scheme + "://" + uri.getHost() + port + uri.getRawPath().replaceAll("/+$", "");
    String credentials = uri.getUserInfo();
    authorization =
        credentials == null
            ? null
            : "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
  }

  HttpRequest.Builder request(String encodedPath) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + encodedPath));
    return authorization == null ? request : request.header("Authorization", authorization);
  }

  @Override
  public String toString() {
    return base;
  }
}
