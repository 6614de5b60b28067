package dev.hubcap.registry;

import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a request to its route, and sends the answer or the error as JSON. */
final class JsonHandler implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(JsonHandler.class);
  private static final int MAX_MESSAGE_LENGTH = 1000;
  private static final int MAX_DISCARDED_BYTES = 32 << 20;

  private final List<Route> routes;

  JsonHandler(List<Route> routes) {
    this.routes = routes;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      try {
        send(exchange, 200, dispatch(exchange));
      } catch (ApiException e) {
        if (e.error().status() >= 500) {
          LOG.warn("A registry request failed: {}", e.getMessage());
        }
        sendError(exchange, e.error(), String.valueOf(e.getMessage()));
      } catch (RuntimeException e) {
        LOG.error("A registry request failed.", e);
        sendError(exchange, ApiError.INTERNAL, "The registry failed; its log says why.");
      }
    }
  }

  private Object dispatch(HttpExchange exchange) throws IOException {
    Request request = new Request(exchange);
    List<Route> matching = routes.stream().filter(route -> route.matches(request.path())).toList();
    if (matching.isEmpty()) {
      throw new ApiException(ApiError.UNKNOWN_PATH, "This registry has no such path.");
    }
    for (Route route : matching) {
      if (route.method().equals(request.method())) {
        return route.action().answer(request);
      }
    }
    String allowed = matching.stream().map(Route::method).collect(joining(", "));
    exchange.getResponseHeaders().set("Allow", allowed);
    throw new ApiException(
        ApiError.METHOD_NOT_ALLOWED,
        "This registry does not support %s here, only %s.".formatted(request.method(), allowed));
  }

  private static void sendError(HttpExchange exchange, ApiError error, String message)
      throws IOException {
    // Avro's messages quote whole schemas.
    String brief =
        message.length() > MAX_MESSAGE_LENGTH
            ? message.substring(0, MAX_MESSAGE_LENGTH) + "..."
            : message;
    send(
        exchange,
        error.status(),
        Json.MAPPER.createObjectNode().put("error_code", error.code()).put("message", brief));
  }

  private static void send(HttpExchange exchange, int status, Object answer) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
      return;
    }
    byte[] bytes = Json.MAPPER.writeValueAsBytes(answer);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.getResponseBody().flush();
    discard(exchange.getRequestBody());
  }

  /** Closing on an unread body resets the connection, and the sender never sees the refusal. */
  private static void discard(InputStream body) throws IOException {
    byte[] buffer = new byte[8192];
    int total = 0;
    for (int count = 0; count >= 0 && total < MAX_DISCARDED_BYTES; count = body.read(buffer)) {
      total += count;
    }
  }
}
