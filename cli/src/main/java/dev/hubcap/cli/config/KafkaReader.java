package dev.hubcap.cli.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.yaml.snakeyaml.nodes.MappingNode;

/** Reads the {@code kafka} block. */
final class KafkaReader {
  private static final String EMBEDDED = "embedded";
  private static final String SERVERS = "bootstrap.servers";
  private static final String DEFAULT_ADDRESS = "127.0.0.1:19092";
  static final KafkaSettings DEFAULT = embedded(DEFAULT_ADDRESS);

  private KafkaReader() {}

  static Optional<KafkaSettings> read(Setting setting) {
    return setting.block("embedded: " + DEFAULT_ADDRESS).flatMap(KafkaReader::read);
  }

  private static Optional<KafkaSettings> read(Block block) {
    if (block.entries().isEmpty()) {
      return Optional.of(DEFAULT);
    }
    Optional<Setting> embedded = block.optional(EMBEDDED);
    Map<String, String> client = new LinkedHashMap<>();
    for (Block.Entry entry : block.entries()) {
      String key = entry.key().name();
      if (key.equals(EMBEDDED) || !accept(block, entry)) {
        continue;
      }
      if (embedded.isPresent()) {
        entry
            .value()
            .report(
                "cannot be combined with embedded; keep either embedded, or bootstrap.servers and client settings");
      } else {
        value(key, entry.value()).ifPresent(value -> client.put(key, value));
      }
    }
    if (embedded.isPresent()) {
      return embedded.get().parse(KafkaReader::embedded);
    }
    if (!block.isMisspelt(EMBEDDED)) {
      block.required(SERVERS, "the brokers that these client settings are for, as in kafka1:9092");
    }
    return client.containsKey(SERVERS)
        ? Optional.of(new KafkaSettings(null, client))
        : Optional.empty();
  }

  private static KafkaSettings embedded(String address) {
    return new KafkaSettings(Addresses.loopback(address, DEFAULT_ADDRESS), Map.of());
  }

  /** A key that is far from all known ones passes, because plug-ins bring their own. */
  private static boolean accept(Block block, Block.Entry entry) {
    String key = entry.key().name();
    if (ClientKeys.KNOWN.contains(key)) {
      return true;
    }
    Optional<String> meant =
        Suggestions.within(1, key, ClientKeys.KNOWN)
            .or(() -> Suggestions.within(2, key, List.of(EMBEDDED, SERVERS)));
    if (meant.isEmpty() && entry.key().showable()) {
      return true;
    }
    block.refuseUnknown(entry, meant, "expected a Kafka client setting");
    return false;
  }

  private static Optional<String> value(String key, Setting setting) {
    if (setting.node() instanceof MappingNode) {
      setting.report("expected one value; write Kafka's keys with dots, as in bootstrap.servers");
      return Optional.empty();
    }
    List<Setting> items =
        setting.isList() ? setting.list("[a, b]").orElseThrow() : List.of(setting);
    if (items.isEmpty() && key.equals(SERVERS)) {
      setting.report("expected at least one broker, as in kafka1:9092");
    }
    List<String> values =
        items.stream()
            .map(item -> key.equals(SERVERS) ? item.parse(KafkaReader::servers) : item.text())
            .flatMap(Optional::stream)
            .toList();
    return Optional.of(String.join(",", values));
  }

  private static String servers(String text) {
    for (String server : text.split(",", -1)) {
      // Kafka's clients allow a listener's name in front.
      Addresses.unresolved(server.strip().replaceFirst("^\\w+://", ""), "kafka1:9092,kafka2:9092");
    }
    return text;
  }

  /** A class of its own, so that a file without client settings does not load Kafka. */
  private static final class ClientKeys {
    static final List<String> KNOWN =
        Stream.of(
                AdminClientConfig.configNames(),
                ProducerConfig.configNames(),
                ConsumerConfig.configNames())
            .flatMap(Set::stream)
            .distinct()
            .sorted()
            .toList();
  }
}
