package dev.hubcap.miner.archive;

import static java.util.stream.Collectors.joining;

import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** An archive's files in SCN order, as their names tell. */
record FileList(Path directory, List<ArchiveFile> files) {
  private static final int MOST_NAMED = 20;

  static FileList of(Path directory) {
    List<ArchiveFile> files = new ArrayList<>();
    List<String> strays = new ArrayList<>();
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(directory, "*" + FileName.SUFFIX)) {
      for (Path path : entries) {
        String name = path.getFileName().toString();
        // Programs that copy files keep what is half written under a dot.
        if (!name.startsWith(".")) {
          FileName.parse(name)
              .ifPresentOrElse(
                  parsed -> files.add(new ArchiveFile(path, parsed)),
                  () ->
                      strays.add(
                          "%s is not named as an archive's file is. Give it back its name, or if it is a second copy, remove it."
                              .formatted(path)));
        }
      }
    } catch (IOException e) {
      throw Disk.failure("read", directory, e);
    }
    refuse(strays);
    files.sort(
        Comparator.comparingLong((ArchiveFile file) -> file.name().scns().first())
            .thenComparingLong(file -> file.name().scns().last()));
    return new FileList(directory, files);
  }

  ArchiveFile oldest() {
    return files.get(0);
  }

  ArchiveFile newest() {
    return files.stream()
        .max(Comparator.comparingLong(file -> file.name().scns().last()))
        .orElseThrow();
  }

  /** Names every gap and overlap among the span's SCNs. A missing file may hold any time. */
  void requireUnbroken(Span span) {
    List<String> faults = new ArrayList<>();
    ArchiveFile furthest = oldest();
    for (ArchiveFile file : files.subList(1, files.size())) {
      long reached = furthest.name().scns().last();
      ScnRange scns = file.name().scns();
      ScnRange gap = new ScnRange(reached + 1, scns.first() - 1);
      ScnRange twice = new ScnRange(scns.first(), Math.min(reached, scns.last()));
      if (touches(gap, span)) {
        faults.add(
            "%s lacks %s, between %s and %s. Put the missing files back."
                .formatted(directory, gap, furthest.name(), file.name()));
      } else if (touches(twice, span)) {
        faults.add(
            "%s has %s twice, in %s and %s. Remove the file that is of another archive."
                .formatted(directory, twice, furthest.name(), file.name()));
      }
      furthest = scns.last() > reached ? file : furthest;
    }
    refuse(faults);
  }

  private static boolean touches(ScnRange range, Span span) {
    return !range.isEmpty() && range.last() >= span.firstScn() && range.first() <= span.lastScn();
  }

  static void refuse(List<String> faults) {
    if (!faults.isEmpty()) {
      int more = faults.size() - MOST_NAMED;
      throw new HistoryException(
          faults.stream().limit(MOST_NAMED).collect(joining("\n"))
              + (more > 0 ? "\nAnd %d more.".formatted(more) : ""));
    }
  }
}
