package dev.hubcap.cli.commands;

import dev.hubcap.cli.config.ConfigFile;
import dev.hubcap.cli.mine.LiveJournal;
import dev.hubcap.miner.History;
import dev.hubcap.miner.archive.ArchiveHistory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where history is read from. */
final class HistorySource {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The deployment's file (default: hubcap.yaml).")
  private Path file = Path.of("hubcap.yaml");

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "Read this archive instead of the journal. That needs nothing else, not even the file.")
  private @Nullable Path directory;

  @Nullable Path directory() {
    return directory;
  }

  History open() {
    return directory == null
        ? LiveJournal.open(ConfigFile.read(file, System.getenv()))
        : ArchiveHistory.open(directory);
  }
}
