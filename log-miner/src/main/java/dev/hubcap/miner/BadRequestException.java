package dev.hubcap.miner;

/** What the user asked for makes no sense. The message says what would. */
public final class BadRequestException extends RuntimeException {
  public BadRequestException(String message) {
    super(message);
  }

  public BadRequestException(String message, Throwable cause) {
    super(message, cause);
  }
}
