package dev.hubcap.registry;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Asks the master whether a newcomer may join, so that a refused one causes no election. If the
 * master does not answer, the {@link Roster} decides.
 */
final class Admission {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Instance self;
  private final Peers peers;

  Admission(Instance self, Peers peers) {
    this.self = self;
    this.peers = peers;
  }

  /** Why the master would not have this instance. */
  Optional<String> refusalBy(Instance master) {
    Optional<Answer> answer = ask(master);
    if (answer.filter(found -> found.is(ApiError.WRONG_CREDENTIAL)).isPresent()) {
      return Optional.of(Roster.wrongCredential(master));
    }
    return answer.stream()
        .flatMap(found -> found.body().path("instances").valueStream())
        .map(Instance::fromJson)
        .filter(other -> other.id() == self.id() || other.url().equals(self.url()))
        // A killed predecessor is listed until its session ends.
        .filter(other -> ask(other).filter(found -> found.status() == 200).isPresent())
        .findFirst()
        .map(other -> other.id() == self.id() ? Roster.duplicate(other) : addressTaken(other));
  }

  private static String addressTaken(Instance running) {
    return "Duplicate address: %s is running. Give this one its own in --advertise or http.advertise."
        .formatted(running);
  }

  /** Also at our own address, since an advertised one may lead elsewhere. */
  private Optional<Answer> ask(Instance other) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      return Optional.of(
          peers
              .send(other, "GET", "/cluster", new byte[0], () -> deadline - System.nanoTime() > 0)
              .answer());
    } catch (IOException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted.", e);
    }
  }
}
