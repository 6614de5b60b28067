package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.hubcap.registry.Roster.Candidate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/**
 * An assignor that assigns nothing, and tells each member of the group who all its members are. It
 * is public because Kafka makes it by reflection.
 */
public final class RollCall implements ConsumerPartitionAssignor, Configurable {
  /** The consumer setting that holds the {@link Listener}. */
  static final String LISTENER = "hubcap.roll.call.listener";

  interface Listener {
    Candidate candidate();

    void onRollCall(int generation, List<Candidate> candidates);
  }

  private @Nullable Listener listener;

  @Override
  public void configure(Map<String, ?> settings) {
    listener = (Listener) settings.get(LISTENER);
  }

  @Override
  public String name() {
    return "hubcap-registry-1";
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    Candidate candidate = Objects.requireNonNull(listener).candidate();
    return encode(candidate.instance().toJson().put("since", candidate.since()));
  }

  @Override
  public GroupAssignment assign(Cluster metadata, GroupSubscription group) {
    ArrayNode all = Json.MAPPER.createArrayNode();
    group.groupSubscription().values().forEach(member -> all.add(decode(member.userData())));
    Map<String, Assignment> assignments = new HashMap<>();
    group
        .groupSubscription()
        .keySet()
        .forEach(member -> assignments.put(member, new Assignment(List.of(), encode(all))));
    return new GroupAssignment(assignments);
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
    Objects.requireNonNull(listener)
        .onRollCall(
            metadata.generationId(),
            decode(assignment.userData())
                .valueStream()
                .map(json -> new Candidate(Instance.fromJson(json), json.path("since").asInt()))
                .toList());
  }

  private static ByteBuffer encode(JsonNode json) {
    return ByteBuffer.wrap(json.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static JsonNode decode(ByteBuffer bytes) {
    try {
      return Json.MAPPER.readTree(StandardCharsets.UTF_8.decode(bytes.duplicate()).toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
