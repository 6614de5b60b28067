package dev.hubcap.miner;

/** Both ends are included. An empty range ends just before it begins. */
public record ScnRange(long first, long last) {
  public boolean isEmpty() {
    return last < first;
  }

  @Override
  public String toString() {
    return isEmpty() ? "nothing" : first == last ? "SCN " + first : "SCN " + first + " to " + last;
  }
}
