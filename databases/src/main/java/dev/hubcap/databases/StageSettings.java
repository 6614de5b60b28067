package dev.hubcap.databases;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.registry.RegistryAccess;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What a node's capture and apply connectors are both told. */
public record StageSettings(String deployment, NodeAddress address, RegistryAccess registries) {
  /** Connect must never show this. */
  public static final String PASSWORD = "hubcap.database.password";

  private static final String DEPLOYMENT = "hubcap.deployment";
  private static final String NODE = "hubcap.node";
  private static final String URL = "hubcap.database.url";
  private static final String USER = "hubcap.database.user";

  /** The registry's addresses, which may hold credentials too. */
  public static final String REGISTRIES = "hubcap.registry.urls";

  /** Optional: a PEM file with certificates to trust in the registry. */
  private static final String CA_FILE = "hubcap.registry.ca.file";

  /** The required settings, with what they mean. */
  public static final Map<String, String> MEANINGS =
      Map.of(
          DEPLOYMENT, "The deployment's name.",
          NODE, "The node's name.",
          URL, "The JDBC URL of the node's database.",
          USER, "The replication user.",
          PASSWORD, "The user's password, best given as a config provider's reference.",
          REGISTRIES,
              "The schema registry's addresses, separated by commas. With credentials, best given as a reference too.");

  public static StageSettings parse(Map<String, String> settings) {
    for (String key : settings.keySet()) {
      if (key.startsWith("hubcap.") && !MEANINGS.containsKey(key) && !key.equals(CA_FILE)) {
        throw new IllegalArgumentException(
            "Unknown setting %s. The settings are %s and %s."
                .formatted(key, new TreeSet<>(MEANINGS.keySet()), CA_FILE));
      }
    }
    UnaryOperator<String> value = key -> requireNonNull(settings.get(key), key);
    return new StageSettings(
        value.apply(DEPLOYMENT),
        new NodeAddress(
            value.apply(NODE), value.apply(URL), value.apply(USER), value.apply(PASSWORD)),
        new RegistryAccess(
            Pattern.compile(",")
                .splitAsStream(value.apply(REGISTRIES))
                .map(StageSettings::uri)
                .toList(),
            settings.containsKey(CA_FILE) ? Path.of(value.apply(CA_FILE)) : null));
  }

  @SuppressWarnings("UnusedException") // The cause would quote the password.
  private static URI uri(String text) {
    try {
      return new URI(text.strip());
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(REGISTRIES + " has an address that is not a URL.");
    }
  }

  public Map<String, String> toMap() {
    Map<String, String> settings = new TreeMap<>();
    settings.put(DEPLOYMENT, deployment);
    settings.put(NODE, address.node());
    settings.put(URL, address.url());
    settings.put(USER, address.user());
    settings.put(PASSWORD, address.password());
    settings.put(REGISTRIES, asSetting(registries));
    if (registries.caFile() != null) {
      settings.put(CA_FILE, registries.caFile().toString());
    }
    return settings;
  }

  /** The value of {@link #REGISTRIES}, with any credentials. */
  public static String asSetting(RegistryAccess registries) {
    return registries.addresses().stream().map(URI::toString).collect(joining(","));
  }

  public String node() {
    return address.node();
  }
}
