package dev.hubcap.cli.connect;

/** The worker did not answer, or stayed too busy to. A change may or may not have been made. */
public final class ConnectUnavailableException extends RuntimeException {
  public ConnectUnavailableException(String message) {
    super(message);
  }

  ConnectUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
