package dev.hubcap.apply;

import dev.hubcap.databases.NodeException;

/**
 * Decides whether apply tries again, and how. A refusal is believed only when a transaction gets it
 * on its own and twice running: the first may come from a race with a local writer, and the
 * transactions that shared its commit deserve theirs.
 */
final class RetryPolicy {
  private long singlyThrough;
  private long refusedAfter = -1;

  /** Transactions up to this SCN should each get a commit of their own. */
  long singlyThrough() {
    return singlyThrough;
  }

  boolean triesAgain(NodeException.Kind kind, long committedScn, long lastBegunScn) {
    return switch (kind) {
      case UNAVAILABLE -> true;
      case CONTENDED -> {
        singlyThrough = Math.max(singlyThrough, lastBegunScn);
        yield true;
      }
      case REFUSED -> {
        boolean again = refusedAfter == committedScn;
        refusedAfter = committedScn;
        singlyThrough = Math.max(singlyThrough, lastBegunScn);
        yield !again;
      }
    };
  }
}
