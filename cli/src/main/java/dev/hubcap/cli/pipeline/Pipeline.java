package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.HttpAccess;
import dev.hubcap.cli.embedded.EmbeddedBroker;
import dev.hubcap.cli.embedded.EmbeddedWorker;
import dev.hubcap.cli.embedded.FatalErrors;
import dev.hubcap.cli.embedded.Logs;
import dev.hubcap.registry.InstanceSettings;
import dev.hubcap.registry.RegistryServer;
import dev.hubcap.router.RouterApplication;
import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.registry.RegistryAccess;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** Hosts a deployment in this process: broker, registry, router and Connect worker. */
public final class Pipeline implements AutoCloseable {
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
    RegistryAccess external = deployment.registry().external();
    if (external != null) {
      RegistryCheck.ofExternal(deployment, external);
    }
    serveHttp(deployment);
    SchemaRegistry registry = new RestSchemaRegistry(Endpoints.registry(deployment));
    parts.add(
        RouterApplication.start(
            topics, registry, rules, kafka, dataDir.resolve("router"), "run", this::routerFailed));
    parts.add(
        EmbeddedWorker.start(
            kafka, deployment.name(), dataDir, PasswordProvider.workerSettings(deployment)));
    FeedHost.start(deployment, registry).ifPresent(parts::add);
  }

  private void serveHttp(Deployment deployment) {
    HttpAccess access = deployment.httpAccess();
    HttpListener listener =
        parts.add(
            HttpListener.bind(deployment.http(), access, "http address in " + deployment.file()));
    URI local = Endpoints.http(deployment);
    if (deployment.registry().external() != null) {
      listener.start(local, deployment.name(), () -> !failure.isDone());
      return;
    }
    CompletableFuture<RegistryServer> started = RegistryHost.mount(listener, parts);
    listener.start(local, deployment.name(), () -> started.isDone() && !failure.isDone());
    URI url =
        deployment.registry().secretFile() == null
            ? local
            : Endpoints.advertised(deployment.http(), access.advertised(), access);
    RegistryServer registry =
        parts.add(RegistryHost.start(deployment, InstanceSettings.LAST_ID, url));
    registry
        .failure()
        .thenAccept(reason -> failure.complete("The schema registry has stopped. " + reason));
    started.complete(registry);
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
