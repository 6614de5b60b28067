package dev.hubcap.cli.config;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How Hubcap's HTTP servers are reached and guarded.
 *
 * @param advertised where others reach {@code run}, if that is not where it listens
 */
public record HttpAccess(
    @Nullable InetSocketAddress advertised, @Nullable Secret token, @Nullable Tls tls) {
  public static final HttpAccess OPEN = new HttpAccess(null, null, null);

  /** PEM files. Hubcap's own clients trust {@code caFile}. */
  public record Tls(Path certFile, Path keyFile, Path caFile) {}

  public @Nullable Path caFile() {
    return tls == null ? null : tls.caFile();
  }
}
