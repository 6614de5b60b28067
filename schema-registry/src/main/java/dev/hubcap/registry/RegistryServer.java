package dev.hubcap.registry;

import com.sun.net.httpserver.HttpHandler;
import java.util.Map;

/** A schema registry instance that keeps its state in a Kafka topic and speaks Confluent's API. */
public final class RegistryServer implements AutoCloseable {
  private final Registry registry;
  private final HttpHandler handler;

  RegistryServer(EventLog log) {
    registry = Registry.open(log);
    handler = new JsonHandler(new ConfluentApi(registry).routes());
  }

  /**
   * Creates the topic if it is missing, fences any earlier instance, and returns once it has read
   * the whole topic.
   *
   * @param kafkaClientSettings how to reach Kafka: {@code bootstrap.servers} and any security
   * @throws IllegalStateException if Kafka is out of reach or the topic is unfit; its message is
   *     written for the operator
   */
  public static RegistryServer start(Map<String, Object> kafkaClientSettings, String topic) {
    try {
      return new RegistryServer(KafkaEventLog.open(kafkaClientSettings, topic));
    } catch (LogException e) {
      throw new IllegalStateException("The schema registry did not start. " + e.getMessage(), e);
    }
  }

  /**
   * To be mounted at "/". Give the server an executor with several threads: a write blocks its
   * thread until Kafka answers.
   */
  public HttpHandler handler() {
    return handler;
  }

  /** Lets a write in progress finish. Later writes are refused. */
  @Override
  public void close() {
    registry.close();
  }
}
