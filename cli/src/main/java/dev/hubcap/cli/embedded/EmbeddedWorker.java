package dev.hubcap.cli.embedded;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.hubcap.cli.connect.WorkerEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.connector.policy.AllConnectorClientConfigOverridePolicy;
import org.apache.kafka.connect.runtime.distributed.DistributedConfig;
import org.apache.kafka.connect.runtime.distributed.DistributedHerder;
import org.apache.kafka.connect.runtime.isolation.Plugins;
import org.apache.kafka.connect.runtime.rest.ConnectRestServer;
import org.apache.kafka.connect.runtime.rest.RestClient;
import org.jspecify.annotations.Nullable;

/**
 * A distributed Kafka Connect worker in this JVM, with the plugins on the class path. It leaves the
 * JVM's shutdown to its owner; {@link FatalErrors} tells if it dies.
 */
public final class EmbeddedWorker implements AutoCloseable {
  private static final Duration JOIN_LIMIT = Duration.ofMinutes(2);

  private final Path dataDir;
  private final WorkerEndpoint endpoint;
  private @Nullable ConnectRestServer rest;
  private @Nullable DistributedHerder herder;

  private EmbeddedWorker(Path dataDir, WorkerEndpoint endpoint) {
    this.dataDir = dataDir;
    this.endpoint = endpoint;
  }

  /**
   * Returns once the worker has joined its group and {@code ConnectClient.ofWorkerIn(dataDir)}
   * finds it.
   *
   * @throws StartupException if Kafka cannot be used or the worker does not come up
   */
  public static EmbeddedWorker start(
      Map<String, String> kafkaClientSettings,
      String deploymentName,
      Path dataDir,
      Map<String, String> extraWorkerSettings) {
    FatalErrors.intercept();
    URI url = URI.create("http://" + FreePorts.LOOPBACK + ":" + FreePorts.next());
    EmbeddedWorker worker = new EmbeddedWorker(dataDir, new WorkerEndpoint(url, Secrets.random()));
    ClassLoader callersLoader = Thread.currentThread().getContextClassLoader();
    try {
      worker.launch(
          WorkerSettings.of(
              kafkaClientSettings, deploymentName, worker.endpoint, extraWorkerSettings));
      worker.endpoint.publishIn(dataDir);
      return worker;
    } catch (InterruptedException e) {
      worker.stop();
      Thread.currentThread().interrupt();
      throw new StartupException("Interrupted while the Kafka Connect worker started.", e);
    } catch (IOException | RuntimeException e) {
      worker.stop();
      throw e instanceof StartupException explained
          ? explained
          : StartupException.because("The Kafka Connect worker did not start", e);
    } finally {
      Thread.currentThread().setContextClassLoader(callersLoader);
    }
  }

  /** Stops the tasks, which commit their offsets, and leaves the group. */
  @Override
  public void close() {
    try {
      endpoint.withdrawFrom(dataDir);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      stop();
    }
  }

  /** Kafka's own launcher is not used, because it adds a shutdown hook and exits on failure. */
  private synchronized void launch(Map<String, String> settings) throws InterruptedException {
    Plugins plugins = new Plugins(settings);
    plugins.compareAndSwapWithDelegatingLoader();
    DistributedConfig config = new DistributedConfig(settings);
    RestClient restClient = new RestClient(config);
    ConnectRestServer server =
        new ConnectRestServer(config.rebalanceTimeout(), restClient, config.originals());
    rest = server;
    server.initializeServer();
    DistributedHerder started =
        new HerderFactory().create(config, endpoint.workerId(), plugins, server, restClient);
    herder = started;
    started.start();
    server.initializeResources(started);
    awaitJoined(started);
  }

  private static void awaitJoined(DistributedHerder herder) throws InterruptedException {
    long deadline = System.nanoTime() + JOIN_LIMIT.toNanos();
    while (!herder.isReady()) {
      if (endsSoon(herder) || System.nanoTime() - deadline > 0) {
        throw new StartupException(
            "The Kafka Connect worker could not read its topics and join its group. The cause is in"
                + " logs/hubcap.log under data-dir.");
      }
    }
  }

  private static boolean endsSoon(DistributedHerder herder) throws InterruptedException {
    try {
      herder.herderTask().get(20, MILLISECONDS);
      return true;
    } catch (ExecutionException died) {
      return true;
    } catch (TimeoutException stillRunning) {
      return false;
    }
  }

  private synchronized void stop() {
    try {
      if (rest != null) {
        rest.stop();
      }
    } finally {
      rest = null;
      if (herder != null) {
        herder.stop();
        herder = null;
      }
    }
  }

  /** Reaches the launcher's protected wiring of the worker and its three stores. */
  private static final class HerderFactory extends ConnectDistributed {
    DistributedHerder create(
        DistributedConfig config,
        String workerId,
        Plugins plugins,
        ConnectRestServer server,
        RestClient client) {
      // Hubcap's connectors tune their own clients, and only the token's holder can add others.
      var policy = new AllConnectorClientConfigOverridePolicy();
      return createHerder(config, workerId, plugins, policy, server, client);
    }
  }
}
