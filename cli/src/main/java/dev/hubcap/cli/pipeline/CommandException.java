package dev.hubcap.cli.pipeline;

/** Ends a command with a message for the user and an exit status, and no stack trace. */
public final class CommandException extends RuntimeException {
  public static final int BAD_ANSWER = 1;
  public static final int WRONG_USAGE = 2;

  private final int exitStatus;

  private CommandException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  public static CommandException failed(String message) {
    return new CommandException(BAD_ANSWER, message);
  }

  public static CommandException wrongUsage(String message) {
    return new CommandException(WRONG_USAGE, message);
  }

  public int exitStatus() {
    return exitStatus;
  }
}
