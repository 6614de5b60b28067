package dev.hubcap.cli.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends requests to one worker, and repeats those that meet a rebalance. */
final class RestTransport {
  private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final WorkerEndpoint endpoint;
  private final Duration patience;
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  record Answer(String request, int status, JsonNode body) {
    boolean isNotFound() {
      return status == 404;
    }

    /** The body of a success. */
    JsonNode accepted() {
      if (status / 100 != 2) {
        throw new ConnectRefusedException(
            "Kafka Connect refused %s: %s".formatted(request, reason()));
      }
      return body;
    }

    private String reason() {
      return body.path("message").asText("HTTP status " + status);
    }

    /** Connect reports some passing states as server errors, told apart only by their text. */
    private boolean isPassing() {
      return status == 409
          || status == 503
          || (status == 500
              && (reason().contains("rebalance") || reason().startsWith("Request timed out")));
    }
  }

  RestTransport(WorkerEndpoint endpoint, Duration patience) {
    this.endpoint = endpoint;
    this.patience = patience;
  }

  Answer send(String method, String path, @Nullable JsonNode body) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (true) {
        Answer answer = sendOnce(method, path, body);
        if (!answer.isPassing()) {
          return answer;
        }
        if (System.nanoTime() - deadline > 0) {
          throw new ConnectUnavailableException(
              "The Kafka Connect worker at %s stayed busy for %d seconds: %s"
                  .formatted(endpoint.url(), patience.toSeconds(), answer.reason()));
        }
        Thread.sleep(RETRY_PAUSE.toMillis());
      }
    } catch (IOException e) {
      throw new ConnectUnavailableException(
          "The Kafka Connect worker at %s does not answer. Is `hubcap run` running?"
              .formatted(endpoint.url()),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectUnavailableException("Interrupted while waiting for Kafka Connect.", e);
    }
  }

  private Answer sendOnce(String method, String path, @Nullable JsonNode body)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(endpoint.url().resolve(path))
            .timeout(patience)
            .header("Content-Type", "application/json")
            .method(
                method,
                body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(body.toString()));
    if (!method.equals("GET")) {
      request.header("Authorization", "Bearer " + endpoint.token());
    }
    HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString(UTF_8));
    return new Answer(method + " " + path, response.statusCode(), parse(response.body()));
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException anHtmlErrorPage) {
      return MissingNode.getInstance();
    }
  }
}
