package dev.hubcap.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An HTTP request, decoded and held to the limits on its body. */
final class Request {
  static final int MAX_BODY_BYTES = 900_000;

  private final HttpExchange exchange;
  private final List<String> path;
  private byte @Nullable [] bytes;

  Request(HttpExchange exchange) {
    this.exchange = exchange;
    // Split before decoding, since a subject may hold a slash. Only in a query is '+' a space.
    this.path =
        Arrays.stream(exchange.getRequestURI().getRawPath().split("/"))
            .skip(1)
            .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
            .toList();
  }

  String method() {
    return exchange.getRequestMethod();
  }

  List<String> path() {
    return path;
  }

  Optional<String> parameter(String name) {
    String query = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    return Arrays.stream(query.split("&"))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst();
  }

  boolean flag(String name) {
    return parameter(name).map(Boolean::parseBoolean).orElse(false);
  }

  /** The path and the query, as they were sent. */
  String target() {
    String query = exchange.getRequestURI().getRawQuery();
    return exchange.getRequestURI().getRawPath() + (query == null ? "" : "?" + query);
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(exchange.getRequestHeaders().getFirst(name));
  }

  byte[] bytes() throws IOException {
    if (bytes == null) {
      bytes = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
    }
    if (bytes.length > MAX_BODY_BYTES) {
      throw new ApiException(
          ApiError.TOO_LARGE, "The body is longer than " + MAX_BODY_BYTES + " bytes.");
    }
    return bytes;
  }

  JsonNode body() throws IOException {
    requireJsonContentType();
    byte[] sent = bytes();
    JsonNode body;
    try {
      body = Json.MAPPER.readTree(sent);
    } catch (IOException e) {
      String reason = e instanceof JsonProcessingException json ? json.getOriginalMessage() : "";
      throw new ApiException(ApiError.BAD_REQUEST, "Cannot read the body as JSON. " + reason, e);
    }
    if (!body.isObject()) {
      throw new ApiException(ApiError.BAD_REQUEST, "The body must be a JSON object.");
    }
    return body;
  }

  /** A browser sends these types to another origin only after a preflight, which is refused. */
  private void requireJsonContentType() {
    String type =
        header("Content-Type").orElse("").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    if (!type.equals("application/json") && !type.startsWith("application/vnd.schemaregistry")) {
      throw new ApiException(
          ApiError.NOT_JSON,
          "Content-Type must be application/json or application/vnd.schemaregistry.v1+json.");
    }
  }
}
