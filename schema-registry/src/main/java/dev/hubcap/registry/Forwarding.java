package dev.hubcap.registry;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Optional;

/**
 * Hands an update to the master, and answers once this instance's copy has it. During an election
 * the update waits, and goes to the winner.
 */
final class Forwarding {
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration READ_BACK = Duration.ofSeconds(5);

  private final Catalog catalog;
  private final Instance self;
  private final Credential credential;
  private final Peers peers;
  private final Duration patience;

  Forwarding(
      Catalog catalog, Instance self, Credential credential, Peers peers, Duration patience) {
    this.catalog = catalog;
    this.self = self;
    this.credential = credential;
    this.peers = peers;
    this.patience = patience;
  }

  Answer carryOut(Request request, Route.Action action) throws IOException {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (true) {
        long revision = catalog.revision();
        Answer answer = attempt(request, action, deadline);
        boolean worthRepeating =
            answer.is(ApiError.NO_MASTER) || (answer.status() >= 500 && isRepeatable(request));
        if (!worthRepeating || deadline - System.nanoTime() <= 0) {
          return answer;
        }
        catalog.awaitRevision(revision + 1, PAUSE);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ApiException(ApiError.TIMED_OUT, "The request was interrupted. Try again.", e);
    }
  }

  /** Deleting the latest version twice would delete two. */
  private static boolean isRepeatable(Request request) {
    return !request.method().equals("DELETE");
  }

  private Answer attempt(Request request, Route.Action action, long deadline)
      throws IOException, InterruptedException {
    try {
      return Answer.of(action.answer(request));
    } catch (ApiException e) {
      if (e.error() != ApiError.NO_MASTER) {
        throw e;
      }
    }
    Optional<Instance> master = catalog.master().filter(other -> !other.equals(self));
    if (master.isEmpty()) {
      return noMaster("The election has not ended.");
    }
    if (!credential.isHeldBy(master.get())) {
      return noMaster(
          "The %s has taken over, with another registry.secret-file. Restart this instance with the same."
              .formatted(master.get()));
    }
    return handOn(request, master.get(), deadline);
  }

  private Answer handOn(Request request, Instance master, long deadline)
      throws IOException, InterruptedException {
    byte[] body = request.bytes();
    Peers.Reply reply;
    try {
      reply =
          peers.send(
              master,
              request.method(),
              request.target(),
              body,
              () ->
                  deadline - System.nanoTime() > 0 && catalog.master().equals(Optional.of(master)));
    } catch (ConnectException e) {
      return noMaster("The last one, %s, takes no connections.".formatted(master));
    } catch (IOException e) {
      return Answer.error(
          ApiError.FORWARDING_FAILED,
          "The update went to the master, %s, and may have been made: %s."
              .formatted(master, e.getMessage()));
    }
    Answer answer = reply.answer();
    if (answer.is(ApiError.ANOTHER_INSTANCE) || answer.is(ApiError.NO_MASTER)) {
      return noMaster("The last one was %s.".formatted(master));
    }
    if (answer.status() == 200 && !catalog.awaitRevision(reply.revision(), READ_BACK)) {
      throw new ApiException(
          ApiError.TIMED_OUT,
          "The master has made the update, but this instance cannot read it from Kafka yet.");
    }
    return answer;
  }

  private static Answer noMaster(String detail) {
    return Answer.error(
        ApiError.NO_MASTER, "This instance has no master to hand the update to. " + detail);
  }
}
