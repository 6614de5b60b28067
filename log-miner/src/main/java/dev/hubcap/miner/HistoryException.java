package dev.hubcap.miner;

/** History is missing, damaged or out of reach. The message is for the user. */
public final class HistoryException extends RuntimeException {
  public HistoryException(String message) {
    super(message);
  }

  public HistoryException(String message, Throwable cause) {
    super(message, cause);
  }
}
