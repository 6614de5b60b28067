package dev.hubcap.feeds;

/** A change's record would be larger than the feeds may publish. */
final class OversizeException extends RuntimeException {
  private final long leastBytes;

  OversizeException(long leastBytes) {
    this.leastBytes = leastBytes;
  }

  long leastBytes() {
    return leastBytes;
  }
}
