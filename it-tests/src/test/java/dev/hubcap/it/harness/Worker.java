package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** The REST API of a deployment's Connect worker, as an operator with its token would call it. */
public final class Worker {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Cluster cluster;

  public Worker(Cluster cluster) {
    this.cluster = cluster;
  }

  public String pathOf(String stage, String node) {
    return "/connectors/%s.%s.%s".formatted(cluster.name(), stage, node);
  }

  /** Returns once the task has gone. {@code hubcap resume} starts it again. */
  public void stop(String stage, String node) {
    send("PUT", pathOf(stage, node) + "/stop", "");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> get(pathOf(stage, node) + "/status"),
            status -> status.contains("STOPPED") && status.contains("\"tasks\":[]"));
  }

  public String get(String path) {
    return send("GET", path, "");
  }

  /** Repeats a request that meets a rebalance. */
  public String send(String method, String path, String json) {
    HttpResponse<String> answer =
        await()
            .atMost(Duration.ofMinutes(1))
            .pollDelay(Duration.ZERO)
            .until(
                () -> sendOnce(method, path, json),
                response -> response.statusCode() != 409 && response.statusCode() < 500);
    assertThat(answer.statusCode())
        .as("%s %s: %s", method, path, answer.body())
        .isBetween(200, 299);
    return answer.body();
  }

  private HttpResponse<String> sendOnce(String method, String path, String json)
      throws IOException, InterruptedException {
    List<String> urlAndToken = Files.readAllLines(cluster.dataDir().resolve("connect-worker"));
    return http.send(
        HttpRequest.newBuilder(URI.create(urlAndToken.get(0) + path))
            .header("Authorization", "Bearer " + urlAndToken.get(1))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(json))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
