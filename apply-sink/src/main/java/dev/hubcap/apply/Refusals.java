package dev.hubcap.apply;

import dev.hubcap.databases.NodeException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, across sessions, the transaction that the database has been refusing. A refusal is
 * believed only when a transaction gets it on its own and twice running, since the first may come
 * of a race with a local writer.
 */
final class Refusals {
  private static final int TIMES_TO_GIVE_WAY = 5;

  private final boolean parks;
  private long contendedScn;
  private int contentions;
  private long scn;
  private int count;
  private @Nullable NodeException last;

  /** Apply cannot go on until a person acts. */
  static final class Halt extends RuntimeException {
    private final long scn;
    private final boolean listed;

    /** Takes whether the transaction is in the error queue. */
    Halt(long scn, NodeException refusal, boolean listed) {
      super("Cannot apply SCN %d. %s".formatted(scn, refusal.getMessage()), refusal);
      this.scn = scn;
      this.listed = listed;
    }

    /** The message, with what an operator can do. */
    String explain(String node) {
      return getMessage()
          + (listed
              ? " -- See hubcap errors show %1$s:%2$d. Mend the cause and run hubcap errors retry %1$s:%2$d, or go on without it: hubcap errors discard %1$s:%2$d"
                  .formatted(node, scn)
              : "");
    }
  }

  /** Takes whether a refused transaction is parked, or halts the node. */
  Refusals(boolean parks) {
    this.parks = parks;
  }

  boolean parks() {
    return parks;
  }

  /** Halts if parking the transaction was refused too. */
  void note(long refusedScn, NodeException refusal) {
    count = refusedScn == scn ? count + 1 : 1;
    scn = refusedScn;
    last = refusal;
    if (count > 2) {
      throw new Halt(scn, refusal, false);
    }
  }

  void noteContention(long lostScn) {
    contentions = lostScn == contendedScn ? contentions + 1 : 1;
    contendedScn = lostScn;
  }

  /** Whether the transaction has lost so many lock fights that it might never get through. */
  boolean isStarving(long candidate) {
    return candidate == contendedScn && contentions >= TIMES_TO_GIVE_WAY;
  }

  /** Why the transaction is to be parked; empty if it is to be applied. */
  Optional<NodeException> against(long candidate) {
    return candidate == scn && count > 1 ? Optional.ofNullable(last) : Optional.empty();
  }
}
