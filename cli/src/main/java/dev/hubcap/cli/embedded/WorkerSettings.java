package dev.hubcap.cli.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hubcap.cli.connect.WorkerEndpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.connect.converters.ByteArrayConverter;

/** Works out the embedded worker's configuration. */
final class WorkerSettings {
  /** How long a killed worker and its consumers hold up their successors. */
  private static final int WANTED_SESSION_MILLIS = 4_000;

  private static final int KAFKA_DEFAULT_MIN_SESSION_MILLIS = 6_000;
  private static final int BROKER_WAIT_SECONDS = 30;

  private WorkerSettings() {}

  static Map<String, String> of(
      Map<String, String> client, String name, WorkerEndpoint endpoint, Map<String, String> extra)
      throws InterruptedException {
    Map<String, String> settings = new HashMap<>();
    int sessionMillis = Math.max(WANTED_SESSION_MILLIS, minSessionMillis(client));
    for (String prefix : List.of("", "consumer.")) {
      settings.put(prefix + "session.timeout.ms", String.valueOf(sessionMillis));
      settings.put(prefix + "heartbeat.interval.ms", String.valueOf(sessionMillis / 4));
    }
    // By default a lost worker's tasks wait five minutes for it to come back.
    settings.put("scheduled.rebalance.max.delay.ms", "0");
    // A source database keeps its log until the offsets are flushed; the default is a minute.
    settings.put("offset.flush.interval.ms", "1000");

    // The worker does not hand its own client settings down to its tasks' clients.
    for (String prefix : List.of("", "producer.", "consumer.", "admin.")) {
      client.forEach((key, value) -> settings.put(prefix + key, value));
    }

    String group = name + ".connect";
    settings.put("group.id", group);
    settings.put("config.storage.topic", group + ".configs");
    settings.put("offset.storage.topic", group + ".offsets");
    settings.put("status.storage.topic", group + ".status");
    settings.put("offset.storage.partitions", "1");
    settings.put("status.storage.partitions", "1");
    for (String store : List.of("config", "offset", "status")) {
      settings.put(store + ".storage.replication.factor", "-1"); // The broker's default.
    }
    settings.put("key.converter", ByteArrayConverter.class.getName());
    settings.put("value.converter", ByteArrayConverter.class.getName());
    settings.put("plugin.discovery", "service_load");
    settings.putAll(extra);

    // Last, so that nothing switches the guard off. It relies on the sessioned protocol's
    // signatures.
    settings.put("listeners", endpoint.url().toString());
    settings.put("rest.advertised.host.name", endpoint.url().getHost());
    settings.put("connect.protocol", "sessioned");
    settings.merge("rest.extension.classes", WriteGuard.class.getName(), (a, b) -> a + "," + b);
    settings.put(WriteGuard.TOKEN_SETTING, endpoint.token());
    return settings;
  }

  /** The shortest session that the broker allows. Asking also shows that it can be reached. */
  private static int minSessionMillis(Map<String, String> client) throws InterruptedException {
    try {
      Admin admin = Admin.create(new HashMap<String, Object>(client));
      try {
        String broker =
            admin.describeCluster().nodes().get(BROKER_WAIT_SECONDS, SECONDS).stream()
                .findFirst()
                .orElseThrow(() -> new KafkaException("The cluster has no live broker"))
                .idString();
        return minSessionMillis(admin, new ConfigResource(ConfigResource.Type.BROKER, broker));
      } finally {
        admin.close(Duration.ZERO);
      }
    } catch (TimeoutException e) {
      throw new StartupException(
          "Kafka at %s did not answer in %d seconds. Check that it runs, and the settings under kafka."
              .formatted(client.get("bootstrap.servers"), BROKER_WAIT_SECONDS),
          e);
    } catch (ExecutionException | KafkaException e) {
      throw StartupException.because("Cannot use Kafka at " + client.get("bootstrap.servers"), e);
    }
  }

  private static int minSessionMillis(Admin admin, ConfigResource broker)
      throws InterruptedException, TimeoutException {
    try {
      ConfigEntry entry =
          requireNonNull(admin.describeConfigs(List.of(broker)).values().get(broker))
              .get(BROKER_WAIT_SECONDS, SECONDS)
              .get("group.min.session.timeout.ms");
      return entry == null || entry.value() == null
          ? KAFKA_DEFAULT_MIN_SESSION_MILLIS
          : Integer.parseInt(entry.value());
    } catch (ExecutionException notAllowedToAsk) {
      return KAFKA_DEFAULT_MIN_SESSION_MILLIS;
    }
  }
}
