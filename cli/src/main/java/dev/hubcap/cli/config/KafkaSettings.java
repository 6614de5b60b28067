package dev.hubcap.cli.config;

import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Either where the embedded broker listens, or the client settings for an existing cluster. */
public record KafkaSettings(@Nullable InetSocketAddress embedded, Map<String, String> client) {
  public KafkaSettings {
    client = Collections.unmodifiableMap(new LinkedHashMap<>(client));
    if (embedded == null ? !client.containsKey("bootstrap.servers") : !client.isEmpty()) {
      throw new IllegalArgumentException("Kafka is either embedded or has bootstrap.servers");
    }
  }

  /** Shows no values: any client setting may hold a credential. */
  @Override
  public String toString() {
    return embedded != null ? "KafkaSettings[embedded]" : "KafkaSettings" + client.keySet();
  }
}
