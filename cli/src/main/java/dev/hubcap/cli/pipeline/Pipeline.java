package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.embedded.EmbeddedBroker;
import dev.hubcap.cli.embedded.EmbeddedWorker;
import dev.hubcap.cli.embedded.FatalErrors;
import dev.hubcap.cli.embedded.Logs;
import dev.hubcap.registry.RegistryServer;
import dev.hubcap.router.RouterApplication;
import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;

/** Hosts a deployment in this process: broker, registry, router and Connect worker. */
public final class Pipeline implements AutoCloseable {
  private static final int HTTP_THREADS = 8;

  private final Resources parts = new Resources();
  private final CompletableFuture<String> failure = new CompletableFuture<>();

  private Pipeline() {}

  /** Takes over the lock, and lets go of it when everything has stopped. */
  public static Pipeline start(Deployment deployment, DataDirLock lock) {
    Pipeline pipeline = new Pipeline();
    pipeline.parts.add(lock);
    try {
      pipeline.startParts(deployment);
      return pipeline;
    } catch (RuntimeException e) {
      pipeline.close();
      throw e;
    }
  }

  /** Completes, with a message for the user, if a part dies. */
  public CompletionStage<String> failure() {
    return failure.applyToEither(FatalErrors.first(), Function.identity());
  }

  private void startParts(Deployment deployment) {
    Path dataDir = deployment.dataDir();
    Topics topics = new Topics(deployment.name());
    Map<String, String> kafka = Endpoints.kafka(deployment);
    Logs.toFile(dataDir);
    Supplier<ConflictRules> rules = new CurrentRules(deployment);
    InetSocketAddress embedded = deployment.kafka().embedded();
    if (embedded != null) {
      parts.add(EmbeddedBroker.start(dataDir.resolve("kafka"), embedded));
    }
    TopicSetup.ensureShared(deployment);
    serveHttp(deployment, topics);
    SchemaRegistry registry = new RestSchemaRegistry(List.of(Endpoints.http(deployment)));
    parts.add(
        RouterApplication.start(
            topics, registry, rules, kafka, dataDir.resolve("router"), "run", this::routerFailed));
    parts.add(
        EmbeddedWorker.start(
            kafka, deployment.name(), dataDir, PasswordProvider.workerSettings(deployment)));
    FeedHost.start(deployment, registry).ifPresent(parts::add);
  }

  /** Binds before the registry starts, since starting fences any other instance. */
  private void serveHttp(Deployment deployment, Topics topics) {
    HttpServer server;
    try {
      server = HttpServer.create(deployment.http(), 0);
    } catch (IOException e) {
      throw CommandException.failed(
          "Cannot listen on %s: %s. Stop what uses it, or choose another http address in %s."
              .formatted(
                  Endpoints.http(deployment).getAuthority(), e.getMessage(), deployment.file()));
    }
    ExecutorService threads = Executors.newFixedThreadPool(HTTP_THREADS);
    parts.add(
        () -> {
          server.stop(0);
          threads.shutdownNow();
        });
    try {
      server.createContext(
          "/",
          parts
              .add(
                  RegistryServer.start(
                      new HashMap<>(Endpoints.kafka(deployment)), topics.schemas()))
              .handler());
    } catch (IllegalStateException e) {
      throw CommandException.failed("The schema registry cannot start. " + e.getMessage());
    }
    server.createContext("/healthz", exchange -> answerHealth(exchange, deployment.name()));
    server.setExecutor(threads);
    server.start();
  }

  private void answerHealth(HttpExchange exchange, String deploymentName) throws IOException {
    try (exchange) {
      byte[] body = (deploymentName + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(failure.isDone() ? 503 : 200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private void routerFailed(Throwable thrown) {
    Throwable cause = thrown;
    while (cause.getCause() != null && !(cause instanceof IllegalStateException)) {
      cause = cause.getCause();
    }
    failure.complete("The router has stopped. " + cause.getMessage());
  }

  @Override
  public void close() {
    parts.close();
  }
}
