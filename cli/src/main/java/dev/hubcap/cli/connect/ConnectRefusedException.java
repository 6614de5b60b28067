package dev.hubcap.cli.connect;

/** The worker turned a request down. The message holds Connect's reason. */
public final class ConnectRefusedException extends RuntimeException {
  ConnectRefusedException(String message) {
    super(message);
  }
}
