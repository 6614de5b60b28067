package dev.hubcap.cli.pipeline;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.config.ConfigException;
import dev.hubcap.cli.config.ConfigFile;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.databases.StageSettings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigData;
import org.apache.kafka.common.config.provider.ConfigProvider;

/**
 * Gives the embedded worker each node's password and the registry's credentials, so that Connect's
 * topics and REST API hold only references to them.
 */
public final class PasswordProvider implements ConfigProvider {
  private static final String KEY = "password";
  private static final String REGISTRY_PATH = "registry.urls"; // No node has a dot in its name.

  /** Stands for the registry's addresses. */
  static final String REGISTRY = reference(REGISTRY_PATH);

  private static final Map<String, Deployment> HOSTED = new ConcurrentHashMap<>();

  private String deploymentName = "";

  static Map<String, String> workerSettings(Deployment deployment) {
    HOSTED.put(deployment.name(), deployment);
    return Map.of(
        "config.providers", "hubcap",
        "config.providers.hubcap.class", PasswordProvider.class.getName(),
        "config.providers.hubcap.param.deployment", deployment.name());
  }

  static String reference(String node) {
    return "${hubcap:" + node + ":" + KEY + "}";
  }

  @Override
  public void configure(Map<String, ?> settings) {
    deploymentName = String.valueOf(settings.get("deployment"));
  }

  @Override
  public ConfigData get(String node, Set<String> keys) {
    return get(node);
  }

  /** Reads the file again, since a node may have joined, or its password changed. */
  @Override
  public ConfigData get(String node) {
    Deployment atStart = requireNonNull(HOSTED.get(deploymentName));
    if (node.equals(REGISTRY_PATH)) {
      return new ConfigData(Map.of(KEY, StageSettings.asSetting(Endpoints.registry(atStart))));
    }
    Optional<NodeSettings> settings;
    String reason = "";
    try {
      settings = ConfigFile.read(atStart.file(), System.getenv()).node(node);
      if (settings.isEmpty()) {
        // Its connectors are about to be deleted, for which Connect must read their settings.
        return new ConfigData(Map.of(KEY, ""));
      }
    } catch (ConfigException e) {
      settings = atStart.node(node);
      reason = " " + e.getMessage();
    }
    if (settings.isEmpty()) {
      throw new KafkaException(
          "hubcap run cannot read the password of node %s from its file. Restart it.%s"
              .formatted(node, reason));
    }
    return new ConfigData(Map.of(KEY, settings.get().password().reveal()));
  }

  @Override
  public void close() {}
}
