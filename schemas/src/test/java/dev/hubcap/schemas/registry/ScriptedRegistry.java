package dev.hubcap.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server that gives its answers in order, repeats the last, and notes each request. */
final class ScriptedRegistry implements AutoCloseable {
  record Request(String line, String authorization) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final List<HttpHandler> answers = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  ScriptedRegistry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  ScriptedRegistry answer(int status, String body) {
    byte[] bytes = body.replace('\'', '"').getBytes(UTF_8);
    answers.add(
        exchange -> {
          exchange.sendResponseHeaders(status, bytes.length);
          exchange.getResponseBody().write(bytes);
          exchange.close();
        });
    return this;
  }

  void stallAfterTheHeaders() {
    answers.add(exchange -> exchange.sendResponseHeaders(200, 100));
  }

  void hangUp() {
    answers.add(HttpExchange::close);
  }

  URI uri() {
    return uri("", "");
  }

  URI uri(String userInfo, String path) {
    return URI.create("http://" + userInfo + "127.0.0.1:" + server.getAddress().getPort() + path);
  }

  private void handle(HttpExchange exchange) throws IOException {
    exchange.getRequestBody().readAllBytes();
    requests.add(
        new Request(
            exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath(),
            exchange.getRequestHeaders().getFirst("Authorization")));
    answers.get(Math.min(requests.size(), answers.size()) - 1).handle(exchange);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
