package dev.hubcap.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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
  private static final int TOO_MANY_REQUESTS = 429;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http;
  private final List<RegistryAddress> addresses;
  private final Duration patience;
  private final Duration attemptTimeout;
  private volatile int lastToAnswer;

  RegistryTransport(RegistryAccess access, Duration patience) {
    this.http = HttpClients.trusting(access.caFile());
    this.addresses = access.addresses().stream().map(RegistryAddress::new).toList();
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

  JsonNode list(String encodedPath) {
    return send(encodedPath, HttpRequest.Builder::GET, JsonNodeType.ARRAY);
  }

  void delete(String encodedPath) {
    send(encodedPath, HttpRequest.Builder::DELETE, JsonNodeType.NUMBER);
  }

  private JsonNode send(String path, UnaryOperator<HttpRequest.Builder> method) {
    return send(path, method, JsonNodeType.OBJECT);
  }

  private JsonNode send(
      String path, UnaryOperator<HttpRequest.Builder> method, JsonNodeType expected) {
    try {
      return sendUntilAnswered(path, method, expected);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RegistryUnavailableException("Interrupted while waiting for the registry.", e);
    }
  }

  private JsonNode sendUntilAnswered(
      String path, UnaryOperator<HttpRequest.Builder> method, JsonNodeType expected)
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
          JsonNode answer = interpret(address, exchange(request), expected);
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
    Future<HttpResponse<String>> response = http.sendAsync(request, BodyHandlers.ofString(UTF_8));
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

  private static JsonNode interpret(
      RegistryAddress address, HttpResponse<String> response, JsonNodeType expected)
      throws IOException {
    int status = response.statusCode();
    JsonNode body = parse(response.body());
    if (status / 100 == 2) {
      if (body.getNodeType() != expected) {
        throw new IOException(
            "the answer is not a JSON " + expected.name().toLowerCase(Locale.ROOT));
      }
      return body;
    }
    String message = body.path("message").asText("HTTP status " + status);
    if (status >= 500 || status == TOO_MANY_REQUESTS) {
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
