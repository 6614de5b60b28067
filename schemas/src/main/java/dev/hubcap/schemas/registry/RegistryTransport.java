package dev.hubcap.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;

/** Sends a request, which must be safe to repeat, to whichever address answers it. */
final class RegistryTransport {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(25).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(500).toNanos();
  private static final ObjectMapper JSON = new ObjectMapper();

  // Shared, since on Java 17 a client holds a thread and cannot be closed.
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final List<RegistryAddress> addresses;
  private final Duration patience;
  private final Duration attemptTimeout;
  private volatile int lastToAnswer;

  RegistryTransport(List<URI> addresses, Duration patience) {
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("At least one registry address is needed.");
    }
    this.addresses = addresses.stream().map(RegistryAddress::new).toList();
    this.patience = patience;
    // Silent addresses must leave time for the others.
    this.attemptTimeout = patience.dividedBy(Math.max(2, addresses.size()));
  }

  JsonNode get(String encodedPath) {
    return send(encodedPath, HttpRequest.Builder::GET);
  }

  JsonNode post(String encodedPath, JsonNode body) {
    return send(
        encodedPath,
        request ->
            request
                .header("Content-Type", MEDIA_TYPE)
                .POST(BodyPublishers.ofString(body.toString())));
  }

  JsonNode put(String encodedPath, JsonNode body) {
    return send(
        encodedPath,
        request ->
            request
                .header("Content-Type", MEDIA_TYPE)
                .PUT(BodyPublishers.ofString(body.toString())));
  }

  private JsonNode send(String path, UnaryOperator<HttpRequest.Builder> method) {
    try {
      return sendUntilAnswered(path, method);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RegistryUnavailableException("Interrupted while waiting for the registry.", e);
    }
  }

  private JsonNode sendUntilAnswered(String path, UnaryOperator<HttpRequest.Builder> method)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    Map<RegistryAddress, String> failures = new LinkedHashMap<>();
    IOException lastFailure = null;
    int first = lastToAnswer;
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
      for (int step = 0; step < addresses.size(); step++) {
        int index = (first + step) % addresses.size();
        RegistryAddress address = addresses.get(index);
        try {
          HttpRequest request =
              method.apply(address.request(path)).header("Accept", MEDIA_TYPE).build();
          JsonNode answer = interpret(address, exchange(request));
          lastToAnswer = index;
          return answer;
        } catch (IOException e) {
          failures.put(address, address + ": " + e.getMessage());
          lastFailure = e;
        }
        if (deadline - System.nanoTime() <= 0 && failures.size() == addresses.size()) {
          throw new RegistryUnavailableException(
              "No schema registry answered within %d ms (%s). Check that one is running."
                  .formatted(patience.toMillis(), String.join("; ", failures.values())),
              lastFailure);
        }
      }
      NANOSECONDS.sleep(Math.min(pause, deadline - System.nanoTime()));
    }
  }

  private HttpResponse<String> exchange(HttpRequest request)
      throws IOException, InterruptedException {
    // The request's own time-out ends with the headers, and would wait forever on a stalled body.
    Future<HttpResponse<String>> response = HTTP.sendAsync(request, BodyHandlers.ofString(UTF_8));
    try {
      return response.get(attemptTimeout.toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + attemptTimeout.toMillis() + " ms", e);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw new IOException(
          cause instanceof ConnectException ? "cannot connect" : String.valueOf(cause), e);
    } finally {
      response.cancel(true);
    }
  }

  private static JsonNode interpret(RegistryAddress address, HttpResponse<String> response)
      throws IOException {
    int status = response.statusCode();
    JsonNode body = parse(response.body());
    if (status / 100 == 2) {
      if (!body.isObject()) {
        throw new IOException("the answer is not a JSON object");
      }
      return body;
    }
    String message = body.path("message").asText("HTTP status " + status);
    if (status >= 500) {
      throw new IOException(message);
    }
    throw new RegistryException(
        body.path("error_code").asInt(status),
        "The schema registry at %s refused: %s".formatted(address, message));
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      return JSON.missingNode(); // Proxies answer in HTML; the status then tells what happened.
    }
  }
}
