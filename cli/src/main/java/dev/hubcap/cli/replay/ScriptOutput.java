package dev.hubcap.cli.replay;

import dev.hubcap.cli.pipeline.CommandException;
import java.io.PrintWriter;
import java.util.function.Consumer;

/** Prints a script, and fails if it cannot. A PrintWriter keeps a full disk to itself. */
public final class ScriptOutput implements Consumer<String> {
  private static final int CHECK_EVERY_CHARACTERS = 1 << 20;

  private final PrintWriter out;
  private long unchecked;

  public ScriptOutput(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void accept(String text) {
    out.print(text);
    unchecked += text.length();
    if (unchecked >= CHECK_EVERY_CHARACTERS) {
      flush();
    }
  }

  public void flush() {
    unchecked = 0;
    if (out.checkError()) {
      throw CommandException.failed(
          "The script is cut short: its disk is full, or its reader has stopped.");
    }
  }
}
