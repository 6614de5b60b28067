package dev.hubcap.registry;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a catalog in step with the log. An id is never given twice, because a decision is made only
 * after fencing all other writers and reading all that they wrote, is visible only once committed,
 * and a failed append counts as another writer. See RegistryTest.
 */
final class Registry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
  private static final int TAKEOVER_ATTEMPTS = 5;
  private static final int LOCK_WAIT_SECONDS = 10;

  private final String name = UUID.randomUUID().toString();
  private final Catalog catalog = new Catalog();
  private final EventLog log;
  private final Lock lock = new ReentrantLock(/* fair= */ true);
  private boolean inDoubt;
  private boolean closed;

  private Registry(EventLog log) {
    this.log = log;
  }

  /** Takes over from any earlier instance. Owns the log, and closes it if that fails. */
  static Registry open(EventLog log) {
    Registry registry = new Registry(log);
    try {
      registry.takeOver();
      return registry;
    } catch (RuntimeException e) {
      log.close();
      throw e;
    }
  }

  private void takeOver() {
    for (int attempt = 1; ; attempt++) {
      try {
        // Read before fencing: an instance that cannot understand the log must disturb no other.
        log.readSettled(catalog::apply);
        log.fence();
        log.readToEnd(catalog::apply);
        commit(new Takeover(name));
        return;
      } catch (LogException e) {
        if (attempt == TAKEOVER_ATTEMPTS) {
          throw e;
        }
        LOG.warn("Starting the registry again: {}", e.getMessage());
      }
    }
  }

  /** For reading only. */
  Catalog catalog() {
    return catalog;
  }

  /** Clients take "unknown" as final, so the log is asked first: a successor may have the id. */
  Optional<SchemaText> schema(int id) {
    return catalog
        .schema(id)
        .or(
            () ->
                exclusively(
                    () -> {
                      log.readToEnd(catalog::apply);
                      return catalog.schema(id);
                    }));
  }

  /** A schema that the subject already has needs no log, so that works while Kafka is down. */
  Version register(Subject subject, SchemaText schema) {
    return catalog.find(subject, schema).orElseGet(() -> write(() -> findOrAdd(subject, schema)));
  }

  void setLevel(Subject subject, Compatibility level) {
    write(() -> commit(new SubjectLevel(subject, level)));
  }

  void setDefaultLevel(Compatibility level) {
    write(() -> commit(new DefaultLevel(level)));
  }

  private Version findOrAdd(Subject subject, SchemaText schema) {
    return catalog.find(subject, schema).orElseGet(() -> commit(catalog.propose(subject, schema)));
  }

  private <T> T write(Supplier<T> idempotentUpdate) {
    return exclusively(
        () -> {
          ensureWriter();
          try {
            return idempotentUpdate.get();
          } catch (LogException e) {
            // Once more, since Kafka also fails the first write after it forgot an idle producer.
            LOG.warn("Finding out what became of a write: {}", e.getMessage());
            ensureWriter();
            return idempotentUpdate.get();
          }
        });
  }

  private void ensureWriter() {
    refuseIfReplaced();
    if (inDoubt) {
      // Only the log can tell a successor from a time-out, and a successor must not be fenced.
      log.readSettled(catalog::apply);
      refuseIfReplaced();
      log.fence();
      log.readToEnd(catalog::apply);
      refuseIfReplaced();
      inDoubt = false;
    }
  }

  private void refuseIfReplaced() {
    if (!catalog.writer().equals(name)) {
      throw new ApiException(
          ApiError.NOT_THE_WRITER,
          "A newer registry instance has taken over this topic. Send updates to that one, or"
              + " restart this one to take over again.");
    }
  }

  private <E extends Event> E commit(E event) {
    try {
      log.append(event);
    } catch (LogException e) {
      inDoubt = true;
      throw e;
    }
    catalog.apply(event);
    return event;
  }

  private <T> T exclusively(Supplier<T> action) {
    acquireLock();
    try {
      if (closed) {
        throw new ApiException(ApiError.STORE_FAILED, "The registry has been stopped.");
      }
      return action.get();
    } catch (LogException e) {
      throw new ApiException(
          ApiError.STORE_FAILED, e.getMessage() + " It is safe to repeat the request.", e);
    } finally {
      lock.unlock();
    }
  }

  private void acquireLock() {
    try {
      if (!lock.tryLock(LOCK_WAIT_SECONDS, SECONDS)) {
        throw new ApiException(
            ApiError.TIMED_OUT, "Earlier requests are still waiting for Kafka. Try again.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ApiException(ApiError.TIMED_OUT, "The request was interrupted. Try again.", e);
    }
  }

  @Override
  public void close() {
    lock.lock();
    try {
      if (!closed) {
        closed = true;
        log.close();
      }
    } finally {
      lock.unlock();
    }
  }
}
