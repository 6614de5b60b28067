package dev.hubcap.registry;

import dev.hubcap.registry.Roster.Candidate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the member with the lowest id master. Only a fresh roll call leads to a takeover, so an
 * instance that was frozen or cut off does not fence its successor on the strength of an old one.
 * One thread at a time drives it.
 */
final class Election {
  private static final Logger LOG = LoggerFactory.getLogger(Election.class);

  private final Registry registry;
  private final Instance self;
  private final Credential credential;
  private final Consumer<String> onRefusal;
  private final CompletableFuture<Boolean> admitted = new CompletableFuture<>();
  private volatile Roster roster;
  private volatile int since = Candidate.NEWCOMER;
  private boolean elected;
  private boolean doubted;

  Election(Registry registry, Instance self, Credential credential, Consumer<String> onRefusal) {
    this.registry = registry;
    this.self = self;
    this.credential = credential;
    this.onRefusal = onRefusal;
    this.roster = new Roster(List.of(self), Optional.empty());
  }

  Candidate candidate() {
    return new Candidate(self, since);
  }

  List<Instance> members() {
    return roster.members();
  }

  CompletionStage<Boolean> admitted() {
    return admitted;
  }

  void onRollCall(int generation, List<Candidate> candidates) {
    boolean wasRefused = roster.refusal().isPresent();
    registry.catchUpIfPossible();
    roster = Roster.of(candidates, self, credential, registry.catalog().master());
    elected = roster.elects(self);
    if (!elected) {
      registry.stepDown();
    }
    // The rival may have died during this roll call, and then misses the next.
    doubted = roster.refusal().isPresent() && !wasRefused;
    if (roster.refusal().isPresent()) {
      roster.refusal().filter(reason -> wasRefused).ifPresent(onRefusal);
      return;
    }
    since = Math.min(since, generation);
    LOG.info("The registry's members are {}.", roster.members());
    if (elected && !registry.isMaster()) {
      try {
        registry.takeOver();
        LOG.info("This {} is the registry's master.", self);
      } catch (LogException e) {
        if (isForbidden(e)) { // It would win every election, and keep the others from writing.
          onRefusal.accept(e.getMessage() + " Give this instance's Kafka user that right.");
          return;
        }
        LOG.warn("This instance cannot become the registry's master. {}", e.getMessage());
      }
    }
    admitted.complete(true);
  }

  private static boolean isForbidden(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof AuthorizationException || (cause != null && isForbidden(cause));
  }

  /** True once for each outcome that does not hold: a failed takeover, or another's. */
  boolean takeWishForRollCall() {
    boolean wish = doubted || (elected && !registry.isMaster());
    if (wish) {
      doubted = false;
      elected = false;
    }
    return wish;
  }
}
