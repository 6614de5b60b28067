package dev.hubcap.registry;

import dev.hubcap.registry.Roster.Candidate;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that keeps this instance in Kafka's group, and gives the election each roll call. */
final class Membership implements RollCall.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  /** The shortest that a broker allows by default. */
  private static final int SESSION_MS = 6_000;

  private static final int HEARTBEAT_MS = 1_000;
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration LEAVING = Duration.ofSeconds(2);

  private record Call(int generation, List<Candidate> candidates) {}

  private final String topic;
  private final Election election;
  private final Consumer<String> onFailure;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Thread thread = new Thread(this::run, "hubcap-registry-election");
  private @Nullable Call unanswered;

  private Membership(
      Map<String, Object> clientSettings,
      String topic,
      Election election,
      Consumer<String> onFailure) {
    this.topic = topic;
    this.election = election;
    this.onFailure = onFailure;
    Map<String, Object> settings = new HashMap<>(clientSettings);
    settings.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG); // A twin would evict the original.
    settings.remove(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG);
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, topic);
    settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
    settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, List.of(RollCall.class));
    settings.put(RollCall.LISTENER, this);
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_MS);
    settings.putIfAbsent(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, HEARTBEAT_MS);
    // Also how often the heartbeat's thread wakes.
    settings.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, POLL.toMillis());
    // An instance whose takeover hangs drops out, and lets the next one try.
    settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, KafkaEventLog.TIMEOUT_MS);
    settings.put(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, KafkaEventLog.TIMEOUT_MS);
    this.consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Returns at once. The group has the topic's name. */
  static Membership join(
      Map<String, Object> clientSettings,
      String topic,
      Election election,
      Consumer<String> onFailure) {
    Membership membership = new Membership(clientSettings, topic, election, onFailure);
    membership.thread.setDaemon(true);
    membership.thread.start();
    return membership;
  }

  @Override
  public Candidate candidate() {
    return election.candidate();
  }

  @Override
  public void onRollCall(int generation, List<Candidate> candidates) {
    unanswered = new Call(generation, candidates);
  }

  private void run() {
    try {
      consumer.subscribe(List.of(topic));
      while (true) {
        step();
      }
    } catch (WakeupException e) {
      LOG.info("This instance leaves the registry's group.");
    } catch (RuntimeException e) {
      onFailure.accept("Cannot take part in the group %s: %s".formatted(topic, e.getMessage()));
    } finally {
      consumer.close(CloseOptions.timeout(LEAVING));
    }
  }

  private void step() {
    try {
      consumer.poll(POLL);
    } catch (RetriableException e) {
      LOG.info("The registry's group is out of reach: {}", e.getMessage());
    }
    Call call = unanswered;
    unanswered = null;
    if (call != null) {
      election.onRollCall(call.generation(), call.candidates());
    }
    if (election.takeWishForRollCall()) {
      consumer.enforceRebalance("the registry's last election does not hold");
    }
  }

  /** Leaves the group, so that the others need not wait for the session to end. */
  @Override
  public void close() {
    consumer.wakeup();
    try {
      thread.join(KafkaEventLog.TIMEOUT_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
