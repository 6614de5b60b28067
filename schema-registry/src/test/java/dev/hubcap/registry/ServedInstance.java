package dev.hubcap.registry;

import static dev.hubcap.registry.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.hubcap.schemas.registry.HttpClients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An instance over a topic in memory, behind a real HTTP server. JSON takes single quotes. */
final class ServedInstance implements AutoCloseable {
  final MemoryTopic.Handle log;
  final RegistryServer server;
  final URI url;
  volatile CompletableFuture<RegistryServer> started = new CompletableFuture<>();
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ServedInstance(MemoryTopic topic, int id, String secret, String token) {
    this(topic, id, secret, token, null);
  }

  /** The others are told the advertised address, if there is one. */
  ServedInstance(MemoryTopic topic, int id, String secret, String token, URI advertised) {
    try {
      http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    url = URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    log = topic.connect();
    server =
        new RegistryServer(
            log,
            new InstanceSettings(
                "shop", id, advertised == null ? url : advertised, secret, token, null),
            new CompletableFuture<>());
    started.complete(server);
    http.createContext(
        "/", exchange -> RegistryServer.handlerOnceStarted(started).handle(exchange));
    http.setExecutor(threads);
    http.start();
  }

  static ServedInstance alone(MemoryTopic topic, String token) {
    ServedInstance instance = new ServedInstance(topic, InstanceSettings.LAST_ID, null, token);
    instance.server.enter(true);
    return instance;
  }

  static JsonNode tree(String text) {
    return parse(json(text));
  }

  private static JsonNode parse(String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  JsonNode get(String path) {
    return ok("GET", path, "");
  }

  JsonNode ok(String method, String path, String body) {
    HttpResponse<String> response = send(method, path, body, "Content-Type", "application/json");
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return parse(response.body());
  }

  /** Returns the error code. */
  int refusal(String method, String path, String body) {
    HttpResponse<String> response = send(method, path, body, "Content-Type", "application/json");
    int code = parse(response.body()).path("error_code").asInt();
    assertThat(String.valueOf(code))
        .as(response.body())
        .startsWith(String.valueOf(response.statusCode()));
    return code;
  }

  HttpResponse<String> send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .method(method, BodyPublishers.ofString(json(body)));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HttpClients.trusting(null).sendAsync(request.build(), BodyHandlers.ofString()).join();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
    server.close();
  }
}
