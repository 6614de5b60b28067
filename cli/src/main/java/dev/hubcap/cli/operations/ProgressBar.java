package dev.hubcap.cli.operations;

import dev.hubcap.databases.postgres.FirstCopy;
import dev.hubcap.schemas.TableName;
import java.io.PrintWriter;
import java.util.Locale;

/** Shows a copy's progress: one line redrawn on a terminal, else a line for each tenth. */
final class ProgressBar implements FirstCopy.Listener, AutoCloseable {
  private static final int WIDTH = 20;

  private final String node;
  private final PrintWriter out;
  private final boolean terminal;
  private long shownStep = -1;

  ProgressBar(String node, PrintWriter out) {
    this.node = node;
    this.out = out;
    this.terminal = isTerminal();
  }

  /** From Java 22 to 24 there is a console even when output is redirected. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    int java = Runtime.version().feature();
    return System.console() != null && (java < 22 || java > 24);
  }

  @Override
  public void progress(TableName table, long rowsCopied, long rowsInAll) {
    if (rowsInAll == 0) {
      return;
    }
    long step = rowsCopied * (terminal ? 500 : 10) / rowsInAll;
    if (step == shownStep) {
      return;
    }
    shownStep = step;
    int filled = (int) (rowsCopied * WIDTH / rowsInAll);
    String line =
        String.format(
            Locale.ROOT,
            "%s: [%s%s] %3d%%  %,d of %,d rows  %s",
            node,
            "#".repeat(filled),
            "-".repeat(WIDTH - filled),
            rowsCopied * 100 / rowsInAll,
            rowsCopied,
            rowsInAll,
            Text.printable(table.toString()));
    out.print(terminal ? "\r" + line + "\u001b[K" : line + System.lineSeparator());
    out.flush();
  }

  @Override
  public void close() {
    if (terminal && shownStep >= 0) {
      out.println();
    }
  }
}
