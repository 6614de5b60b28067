package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.cli.replay.Baselines;
import dev.hubcap.miner.replay.BaselineWriter;
import dev.hubcap.miner.replay.Words;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** {@code archive --baseline}. */
final class BaselineOption {
  @Option(
      names = "--baseline",
      description = "Also write a consistent copy of the tables, for redo to start from.")
  private boolean wanted;

  /** Returns whether it took one, which the archive must then catch up with. */
  boolean take(DeploymentCommand command, Deployment deployment, Path archive, boolean json) {
    if (!wanted) {
      return false;
    }
    command
        .err()
        .println("Copying the hub's tables. DDL and TRUNCATE there wait until that is done.");
    BaselineWriter.Written written = Baselines.take(deployment, archive);
    command
        .out()
        .println(
            json
                ? DeploymentCommand.jsonObject()
                    .put("file", written.file().toString())
                    .put("baselineScn", written.scn())
                    .put("tables", written.tables())
                    .put("rows", written.rows())
                    .put("bytes", written.bytes())
                    .toString()
                : Text.printable(written.file().toString()));
    command
        .err()
        .printf(
            "The baseline holds %s in %s, as of SCN %d.%n",
            Words.count(written.rows(), "row"),
            Words.count(written.tables(), "table"),
            written.scn());
    return true;
  }
}
