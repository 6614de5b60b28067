package dev.hubcap.cli.commands;

import static java.util.Objects.requireNonNullElse;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.Durations;
import dev.hubcap.cli.mine.LiveJournal;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.miner.History;
import dev.hubcap.miner.archive.Archiver;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code hubcap archive}. */
@Command(name = "archive", description = "Write the journal and its dictionary to files.")
public final class ArchiveCommand extends DeploymentCommand {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "DIR",
      description = "The archive. It is made, or goes on where it ends.")
  private Path dir = Path.of("");

  @Option(names = "--follow", description = "Keep going until stopped.")
  private boolean follow;

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "With --follow, how often to write what is new (default: 1m).")
  private @Nullable String every;

  @Option(names = "--json", description = "Report each new file as a line of JSON.")
  private boolean json;

  @Mixin private BaselineOption baseline = new BaselineOption();

  @Override
  int run(Deployment deployment) {
    Duration pause = pause();
    try (Archiver archiver = Archiver.open(dir)) {
      catchUp(deployment, archiver);
      if (baseline.take(this, deployment, dir, json)) {
        catchUp(deployment, archiver);
      }
      if (follow) {
        follow(deployment, archiver, pause);
      }
      err()
          .println(
              archiver.lastScn() == 0
                  ? "The journal holds no changes yet."
                  : Text.printable("%s reaches SCN %d.".formatted(dir, archiver.lastScn())));
    }
    return 0;
  }

  private Duration pause() {
    if (every != null && !follow) {
      throw CommandException.wrongUsage("--every goes with --follow.");
    }
    try {
      Duration pause = Durations.parse(requireNonNullElse(every, "1m"));
      if (pause.toSeconds() < 1) {
        throw new IllegalArgumentException("expected at least 1s");
      }
      return pause;
    } catch (IllegalArgumentException e) {
      throw CommandException.wrongUsage("--every: " + e.getMessage());
    }
  }

  private void catchUp(Deployment deployment, Archiver archiver) {
    try (History journal = LiveJournal.open(deployment)) {
      boolean begins = archiver.lastScn() == 0;
      archiver.append(journal, this::report);
      if (begins && archiver.lastScn() > 0 && journal.held().first() > 1) {
        err()
            .printf(
                "The archive begins at SCN %d. Retention had removed what came before.%n",
                journal.held().first());
      }
    }
  }

  /** Outlasts a restart of Kafka or of {@code run}, but no gap and no full disk. */
  private void follow(Deployment deployment, Archiver archiver, Duration pause) {
    try (StopSignal stop = StopSignal.listen()) {
      String trouble = null;
      while (!stop.comesWithin(pause)) {
        try {
          catchUp(deployment, archiver);
          trouble = null;
        } catch (CommandException | KafkaException | RegistryUnavailableException e) {
          if (!Objects.equals(trouble, e.getMessage())) {
            trouble = e.getMessage();
            err().println(Text.printable("Will try again: " + trouble));
          }
        }
      }
    }
  }

  private void report(Archiver.Written written) {
    out()
        .println(
            json
                ? jsonObject()
                    .put("file", written.file().toString())
                    .put("firstScn", written.scns().first())
                    .put("lastScn", written.scns().last())
                    .put("changes", written.changes())
                    .put("bytes", written.bytes())
                    .toString()
                : Text.printable(written.file().toString()));
  }
}
