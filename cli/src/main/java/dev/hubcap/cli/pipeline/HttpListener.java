package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.hubcap.cli.config.HttpAccess;
import dev.hubcap.registry.RegistryServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLException;

/** An HTTP or HTTPS server, bound first and started later. */
final class HttpListener implements AutoCloseable {
  private static final int BACKLOG = 256;

  static {
    // The JDK's server has no other settings. It sends headers and body apart, and the second
    // write would wait 40 ms for an acknowledgement.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    // A request that trickles in holds a thread.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "30");
  }

  private final HttpServer server;
  private final HttpAccess access;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0, RegistryServer.THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>());

  private HttpListener(HttpServer server, HttpAccess access) {
    this.server = server;
    this.access = access;
  }

  /** The setting is where the address comes from, for the user to change. */
  static HttpListener bind(InetSocketAddress address, HttpAccess access, String setting) {
    InetSocketAddress resolved =
        address.isUnresolved()
            ? new InetSocketAddress(address.getHostString(), address.getPort())
            : address;
    try {
      HttpAccess.Tls tls = access.tls();
      if (tls == null) {
        return new HttpListener(HttpServer.create(resolved, BACKLOG), access);
      }
      HttpsConfigurator configurator = new HttpsConfigurator(ServerTls.load(tls));
      HttpsServer server = HttpsServer.create(resolved, BACKLOG);
      server.setHttpsConfigurator(configurator);
      return new HttpListener(server, access);
    } catch (IOException e) {
      throw CommandException.failed(
          "Cannot listen on %s: %s. Stop what uses it, or choose another %s."
              .formatted(Endpoints.hostAndPort(address), e.getMessage(), setting));
    }
  }

  void serve(HttpHandler handler) {
    server.createContext("/", handler);
  }

  /** Adds {@code /healthz}, which needs no token and answers with the name. */
  void start(URI url, String name, BooleanSupplier healthy) {
    server.createContext("/healthz", exchange -> answerHealth(exchange, name, healthy));
    server.setExecutor(threads);
    server.start();
    if (access.tls() != null) {
      checkCertificate(url);
    }
  }

  /** Or every stage would go on trying, and say why only in its log. */
  private void checkCertificate(URI url) {
    try {
      Host.health(url, access);
    } catch (IOException e) {
      if (e instanceof SSLException) {
        throw CommandException.wrongUsage(
            "Hubcap's own clients would refuse %s: %s. The certificate must name that host, match its key, and be trusted through http.tls.ca-file."
                .formatted(url, e.getMessage()));
      }
      // Any other failure says nothing: an advertised address need not work from here.
    }
  }

  private static void answerHealth(HttpExchange exchange, String name, BooleanSupplier healthy)
      throws IOException {
    try (exchange) {
      byte[] body = (name + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(healthy.getAsBoolean() ? 200 : 503, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
