package dev.hubcap.schemas.registry;

import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Shares HTTP clients, since on Java 17 each holds a thread and cannot be closed. */
public final class HttpClients {
  private static final Map<Optional<Path>, HttpClient> BY_CA_FILE = new ConcurrentHashMap<>();

  private HttpClients() {}

  /** One that trusts the JDK's certificates, and those in the file. */
  public static HttpClient trusting(@Nullable Path caFile) {
    return BY_CA_FILE.computeIfAbsent(
        Optional.ofNullable(caFile),
        file -> {
          HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
          file.map(Certificates::trusting).ifPresent(client::sslContext);
          return client.build();
        });
  }
}
