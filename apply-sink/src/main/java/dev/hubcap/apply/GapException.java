package dev.hubcap.apply;

/** A node's topic does not go on from where its database stands. */
final class GapException extends RuntimeException {
  GapException(String message) {
    super(message);
  }
}
