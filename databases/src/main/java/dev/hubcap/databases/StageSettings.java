package dev.hubcap.databases;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What a node's capture and apply connectors are both told. */
public record StageSettings(String deployment, NodeAddress address, List<URI> registries) {
  /** The one setting that Connect must never show. */
  public static final String PASSWORD = "hubcap.database.password";

  private static final String DEPLOYMENT = "hubcap.deployment";
  private static final String NODE = "hubcap.node";
  private static final String URL = "hubcap.database.url";
  private static final String USER = "hubcap.database.user";
  private static final String REGISTRIES = "hubcap.registry.urls";

  /** Every setting, with what it means. All are required. */
  public static final Map<String, String> MEANINGS =
      Map.of(
          DEPLOYMENT, "The deployment's name.",
          NODE, "The node's name.",
          URL, "The JDBC URL of the node's database.",
          USER, "The replication user.",
          PASSWORD, "The user's password, best given as a config provider's reference.",
          REGISTRIES, "The schema registry's addresses, separated by commas.");

  public static StageSettings parse(Map<String, String> settings) {
    for (String key : settings.keySet()) {
      if (key.startsWith("hubcap.") && !MEANINGS.containsKey(key)) {
        throw new IllegalArgumentException(
            "Unknown setting %s. The settings are %s."
                .formatted(key, new TreeSet<>(MEANINGS.keySet())));
      }
    }
    UnaryOperator<String> value = key -> requireNonNull(settings.get(key), key);
    return new StageSettings(
        value.apply(DEPLOYMENT),
        new NodeAddress(
            value.apply(NODE), value.apply(URL), value.apply(USER), value.apply(PASSWORD)),
        Pattern.compile(",")
            .splitAsStream(value.apply(REGISTRIES))
            .map(String::strip)
            .map(URI::create)
            .toList());
  }

  public Map<String, String> toMap() {
    return Map.of(
        DEPLOYMENT,
        deployment,
        NODE,
        address.node(),
        URL,
        address.url(),
        USER,
        address.user(),
        PASSWORD,
        address.password(),
        REGISTRIES,
        registries.stream().map(URI::toString).collect(joining(",")));
  }

  public String node() {
    return address.node();
  }
}
