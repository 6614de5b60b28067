package dev.hubcap.registry;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a catalog in step with the log. An id is never given twice, whoever believes to be master:
 * a decision is made only after fencing all other writers and reading all that they wrote, is
 * visible only once committed, and a failed append counts as another writer. See RegistryTest.
 */
final class Registry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
  private static final int TAKEOVER_ATTEMPTS = 5;
  private static final int LOCK_WAIT_SECONDS = 10;

  private final Instance self;
  private final Catalog catalog = new Catalog();
  private final EventLog log;
  private final Lock lock = new ReentrantLock(/* fair= */ true);
  private volatile boolean leading;
  private boolean inDoubt;
  private boolean closed;

  private Registry(EventLog log, Instance self) {
    this.log = log;
    this.self = self;
  }

  /** Reads the log, and disturbs no other instance. Owns the log, and closes it if that fails. */
  static Registry open(EventLog log, Instance self) {
    Registry registry = new Registry(log, self);
    try {
      log.follow(registry.catalog::apply);
      return registry;
    } catch (RuntimeException e) {
      log.close();
      throw e;
    }
  }

  /** Becomes master, or throws {@link LogException}. */
  void takeOver() {
    lock.lock();
    try {
      for (int attempt = 1; !closed; attempt++) {
        try {
          inDoubt = true;
          log.fence();
          log.readToEnd();
          log.append(new Takeover(self.incarnation(), self));
          inDoubt = false;
          leading = true;
          return;
        } catch (LogException e) {
          if (attempt == TAKEOVER_ATTEMPTS) {
            throw e;
          }
          LOG.info("Trying again to become the registry's master: {}", e.getMessage());
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** Starts no more writes, so that recovering from one does not fence the successor. */
  void stepDown() {
    leading = false;
  }

  boolean isMaster() {
    return leading && catalog.master().equals(Optional.of(self));
  }

  /** For reading only. */
  Catalog catalog() {
    return catalog;
  }

  /** Brings the copy up to every update that any instance has acknowledged. */
  void catchUp() {
    try {
      log.readSettled();
    } catch (LogException e) {
      throw new ApiException(
          ApiError.STORE_FAILED,
          "This instance is out of touch with Kafka, and only serves what it has. "
              + e.getMessage(),
          e);
    }
  }

  /** Without Kafka, the copy is as good an answer as there is. */
  void catchUpIfPossible() {
    try {
      log.readSettled();
    } catch (LogException e) {
      LOG.debug("The registry answers from a copy that may be stale: {}", e.getMessage());
    }
  }

  /** Clients take "unknown" as final, so the log is asked first. */
  Optional<SchemaText> schema(int id) {
    if (catalog.schema(id).isEmpty()) {
      catchUp();
    }
    return catalog.schema(id);
  }

  /** A schema that the subject already has needs no master, and no Kafka. */
  Version register(Subject subject, SchemaText schema) {
    Supplier<Optional<Version>> known = () -> catalog.find(subject, schema, Scope.LIVE);
    try {
      catchUp();
    } catch (ApiException e) {
      return known.get().orElseThrow(() -> e);
    }
    Supplier<Version> added = () -> commit(new Additions(catalog).propose(subject, schema));
    return known.get().orElseGet(() -> asMaster(() -> known.get().orElseGet(added)));
  }

  /** Commits what is decided, which happens once, with the whole log in the catalog. */
  <E extends Event> E update(Supplier<E> decision) {
    catchUp();
    return asMaster(() -> commit(decision.get()));
  }

  private <T> T asMaster(Supplier<T> action) {
    refuseUnlessMaster();
    acquireLock();
    try {
      if (closed) {
        throw new ApiException(ApiError.STORE_FAILED, "The registry has been stopped.");
      }
      refuseUnlessMaster();
      if (inDoubt && !recover()) {
        throw notMaster();
      }
      return action.get();
    } catch (LogException e) {
      throw new ApiException(
          ApiError.STORE_FAILED, e.getMessage() + " The update may have been made.", e);
    } finally {
      lock.unlock();
    }
  }

  private <E extends Event> E commit(E event) {
    long before = catalog.revision();
    try {
      append(event);
    } catch (LogException e) {
      // Once more, since Kafka also fails the first write after it forgot an idle producer.
      LOG.info("Finding out what became of a write: {}", e.getMessage());
      if (!recover()) {
        throw e;
      }
      if (catalog.revision() == before) {
        append(event);
      }
    }
    return event;
  }

  private void append(Event event) {
    try {
      log.append(event);
    } catch (LogException e) {
      inDoubt = true;
      throw e;
    }
  }

  /** Settles an append in doubt. Returns whether this instance is still master. */
  private boolean recover() {
    // Only the log can tell a successor from a time-out, and a successor must not be fenced.
    log.readSettled();
    if (isMaster()) {
      log.fence();
      log.readToEnd();
      inDoubt = !isMaster();
    }
    return !inDoubt;
  }

  private void refuseUnlessMaster() {
    if (!isMaster()) {
      throw notMaster();
    }
  }

  private ApiException notMaster() {
    return new ApiException(ApiError.NO_MASTER, "Registry " + self + " is not the master.");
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
