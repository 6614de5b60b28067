package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.cli.config.Deployment;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;

/** The process that hosts a deployment, as another process sees it. */
public final class Host {
  public static final String NOT_RUNNING = "Hubcap is not running. Start it with hubcap run.";

  private static final int PATIENCE_MILLIS = 3_000;

  private Host() {}

  /** Quicker than finding out from Kafka's clients, which try for a long time. */
  public static boolean isUp(Deployment deployment) {
    try {
      HttpURLConnection health =
          (HttpURLConnection)
              Endpoints.http(deployment).resolve("/healthz").toURL().openConnection(Proxy.NO_PROXY);
      health.setConnectTimeout(PATIENCE_MILLIS);
      health.setReadTimeout(PATIENCE_MILLIS);
      try (InputStream body = health.getInputStream()) {
        return new String(body.readNBytes(100), UTF_8).strip().equals(deployment.name());
      }
    } catch (IOException e) {
      return false;
    }
  }
}
