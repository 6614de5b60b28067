package dev.hubcap.miner;

/**
 * Whose history it is.
 *
 * @param journalId tells apart the lives of a deployment that has begun afresh, as its SCNs did
 */
public record Identity(String deployment, String journalId) {
  @Override
  public String toString() {
    return "%s (journal %s)".formatted(deployment, journalId);
  }
}
