package dev.hubcap.cli.embedded;

/** A part could not start. The message is complete, and fit to print without a stack trace. */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Follows {@code whatFailed} with the innermost cause, which is the one that names the fault. */
  static StartupException because(String whatFailed, Throwable cause) {
    Throwable root = cause;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String detail = root.getMessage() == null ? "" : ": " + root.getMessage();
    return new StartupException(
        "%s (%s%s).".formatted(whatFailed, root.getClass().getSimpleName(), detail), cause);
  }
}
