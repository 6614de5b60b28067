package dev.hubcap.registry;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpHandler;
import dev.hubcap.schemas.Topics;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A schema registry instance that keeps its state in a Kafka topic and speaks Confluent's API. */
public final class RegistryServer implements AutoCloseable {
  /** How many threads the handler should be given: an update blocks one until it is made. */
  public static final int THREADS = 256;

  /** How long an update waits for an election to end. */
  private static final Duration ELECTION_PATIENCE = Duration.ofSeconds(12);

  private final Instance self;
  private final Credential credential;
  private final Peers peers;
  private final Registry registry;
  private final Election election;
  private final HttpHandler handler;
  private final CompletableFuture<String> failure;
  private @Nullable Membership membership;

  RegistryServer(EventLog log, InstanceSettings settings, CompletableFuture<String> failure) {
    String secret = settings.secret();
    this.failure = failure;
    credential = secret == null ? Credential.unshared() : new Credential(secret);
    self = credential.introduce(settings.id(), settings.url().toString());
    peers = new Peers(credential, settings.caFile());
    registry = Registry.open(log, self);
    election = new Election(registry, self, credential, failure::complete);
    Catalog catalog = registry.catalog();
    Deletions deletions = new Deletions(catalog, new OwnSubjects(settings.deployment()));
    handler =
        new JsonHandler(
            Stream.of(
                    new SchemaRoutes(registry).routes(),
                    new SubjectRoutes(registry, deletions).routes(),
                    new CompatibilityRoutes(registry).routes(),
                    List.of(Route.of("GET", "cluster", request -> describeCluster())))
                .flatMap(List::stream)
                .toList(),
            new Gate(self, credential, settings.token()),
            new Forwarding(
                catalog,
                self,
                credential,
                peers,
                secret == null ? Duration.ZERO : ELECTION_PATIENCE),
            catalog);
  }

  /**
   * Creates the topic if it is missing, and returns once it has read all of it. It does not wait
   * for an election. Serve {@link #handlerOnceStarted} first, since it may ask its own address for
   * a predecessor.
   *
   * @param kafka how to reach Kafka: {@code bootstrap.servers} and any security
   * @param ifEmpty runs before the topic's first record is written, and throws to prevent that
   * @throws IllegalStateException if Kafka is out of reach, the topic is unfit or the instance is
   *     refused; its message is written for the operator
   */
  public static RegistryServer start(
      Map<String, Object> kafka, InstanceSettings settings, Runnable ifEmpty) {
    String topic = new Topics(settings.deployment()).schemas();
    CompletableFuture<String> failure = new CompletableFuture<>();
    try {
      RegistryServer server =
          new RegistryServer(
              KafkaEventLog.open(kafka, topic, failure::complete), settings, failure);
      try {
        if (server.registry.catalog().revision() == 0) {
          ifEmpty.run();
        }
        server.enter(settings.secret() == null);
        if (settings.secret() != null) {
          server.membership = Membership.join(kafka, topic, server.election, failure::complete);
        }
        return server;
      } catch (RuntimeException e) {
        server.close();
        throw e;
      }
    } catch (LogException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /**
   * A master that restarts, or the first instance ever, takes over without waiting for the group.
   * The fence makes that safe, and the election may yet overrule it.
   */
  void enter(boolean alone) {
    Optional<Instance> master = registry.catalog().master();
    master
        .flatMap(new Admission(self, peers)::refusalBy)
        .ifPresent(
            refusal -> {
              throw new IllegalStateException(refusal);
            });
    if (alone || master.stream().allMatch(this::isPredecessor)) {
      registry.takeOver();
    }
  }

  /** Anything less could be a twin or a stranger, who as master would have the others refused. */
  private boolean isPredecessor(Instance other) {
    return other.id() == self.id() && other.url().equals(self.url()) && credential.isHeldBy(other);
  }

  Election election() {
    return election;
  }

  /** To be mounted at "/", on a server with {@link #THREADS} threads. */
  public HttpHandler handler() {
    return handler;
  }

  /** Holds requests until the start has ended, but not the questions that a start asks. */
  public static HttpHandler handlerOnceStarted(CompletableFuture<RegistryServer> started) {
    return exchange -> {
      if (!started.isDone()
          && exchange.getRequestMethod().equals("GET")
          && exchange.getRequestHeaders().containsKey(Peers.RECEIVER)) {
        try (exchange) {
          exchange.sendResponseHeaders(HttpURLConnection.HTTP_UNAVAILABLE, -1);
        }
      } else {
        started.join().handler().handle(exchange);
      }
    };
  }

  /** Completes once the instance has taken part in an election, which a lone one never does. */
  public CompletionStage<?> admitted() {
    return election.admitted();
  }

  /** Completes, with a message for the operator, if the instance is refused or cannot go on. */
  public CompletionStage<String> failure() {
    return failure;
  }

  private ObjectNode describeCluster() {
    ObjectNode cluster = Json.MAPPER.createObjectNode();
    cluster.put("master", registry.catalog().master().map(Instance::id).orElse(null));
    ArrayNode ids = cluster.putArray("members");
    ArrayNode instances = cluster.put("id", self.id()).putArray("instances");
    for (Instance member : election.members()) {
      ids.add(member.id());
      instances.add(member.toPublicJson());
    }
    return cluster;
  }

  /** Lets a write in progress finish. Later writes are refused. */
  @Override
  public void close() {
    registry.stepDown();
    try (registry) {
      if (membership != null) {
        membership.close();
      }
    }
  }
}
