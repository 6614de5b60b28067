package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.HttpAccess;
import dev.hubcap.schemas.registry.HttpClients;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import javax.net.ssl.HttpsURLConnection;

/** The process that hosts a deployment, as another process sees it. */
public final class Host {
  public static final String NOT_RUNNING = "Hubcap is not running. Start it with hubcap run.";

  private static final int PATIENCE_MILLIS = 3_000;

  private Host() {}

  /** Quicker than finding out from Kafka's clients, which try for a long time. */
  public static boolean isUp(Deployment deployment) {
    try {
      return health(Endpoints.http(deployment), deployment.httpAccess()).equals(deployment.name());
    } catch (IOException e) {
      if (e.getCause() instanceof CertificateException) {
        throw CommandException.failed(
            "The certificate at %s is refused: %s. Check http.tls in %s."
                .formatted(Endpoints.http(deployment), e.getMessage(), deployment.file()));
      }
      return false;
    }
  }

  /** The name with which a healthy server answers. */
  static String health(URI server, HttpAccess access) throws IOException {
    HttpURLConnection health =
        (HttpURLConnection) server.resolve("/healthz").toURL().openConnection(Proxy.NO_PROXY);
    Path caFile = access.caFile();
    if (caFile != null && health instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(HttpClients.trusting(caFile).sslContext().getSocketFactory());
    }
    health.setConnectTimeout(PATIENCE_MILLIS);
    health.setReadTimeout(PATIENCE_MILLIS);
    try (InputStream body = health.getInputStream()) {
      return new String(body.readNBytes(100), UTF_8).strip();
    }
  }
}
