package dev.hubcap.miner.archive;

import static dev.hubcap.miner.Samples.ORDERS;
import static dev.hubcap.miner.Samples.SALES;
import static dev.hubcap.miner.Samples.all;
import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.insert;
import static dev.hubcap.miner.Samples.minute;
import static dev.hubcap.miner.Samples.rename;
import static dev.hubcap.miner.Samples.scns;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveTest {
  /** SCN 3 has no changes, and SCN 5 is of a node that had been offline. */
  private static final List<MinedChange> CHANGES =
      List.of(
          at(1, insert(1)),
          at(1, insert(2)),
          at(2, insert(3)),
          at(4, insert(4)),
          at(5, minute(-30), insert(5)),
          at(6, rename()));

  @TempDir Path dir;

  @Test
  void goesOnWhereItStoppedWithNamesThatLeaveNoHole() throws IOException {
    archive(CHANGES.subList(0, 3));
    assertThat(archive(CHANGES.subList(0, 3))).isEmpty();
    assertThat(archive(CHANGES)).map(Archiver.Written::changes).containsExactly(1L, 1L, 1L);

    assertThat(files())
        .map(file -> file.getFileName().toString())
        .startsWith(
            "000000000001-000000000001.20260301T120100Z-20260301T120100Z.avro",
            "000000000002-000000000002.20260301T120200Z-20260301T120200Z.avro",
            "000000000003-000000000004.20260301T120400Z-20260301T120400Z.avro");
    assertThat(all(read(Span.ALL))).isEqualTo(CHANGES);
    assertThat(ArchiveHistory.open(dir).identity()).isEqualTo(MemoryHistory.SHOP);
  }

  @Test
  void aRangeOpensOnlyItsFilesThoughTimeGoesBack() throws IOException {
    archive(CHANGES);
    for (int unneeded : new int[] {1, 2, 4}) {
      Files.writeString(files().get(unneeded), "not Avro");
    }
    assertThat(scns(read(Span.during(minute(-60), minute(1))))).containsExactly(1L, 1L, 5L);
    assertThat(scns(read(Span.of(5, 5)))).containsExactly(5L);
    assertThat(ArchiveHistory.open(dir).latestCommit()).isEqualTo("2026-03-01T12:06:00Z");
    assertRefused(Span.ALL, name(1), name(2), name(4), "not an Avro file");
  }

  @Test
  void namesFilesThatAreMissing() throws IOException {
    archive(CHANGES);
    Files.delete(files().get(2));
    assertRefused(Span.ALL, "lacks SCN 4", name(1), name(2));
    assertRefused(Span.during(minute(6), minute(7)), "lacks SCN 4");
    assertRefused(Span.of(5, 7), "ends at SCN 6");
    assertThat(scns(read(Span.from(5)))).containsExactly(5L, 6L);
    assertThatThrownBy(() -> Archiver.open(dir)).hasMessageContaining("lacks SCN 4");
  }

  @Test
  void oldFilesMayGoButNoSearchPassesOverThem() throws IOException {
    archive(CHANGES.subList(0, 4));
    Files.delete(files().get(0));
    archive(CHANGES);
    assertRefused(Span.ALL, "lacks SCN 1", "--since 2");
    assertRefused(Span.from(1), "begins at SCN 2");
    assertRefused(Span.during(minute(1), minute(9)), "begins at SCN 2");
    assertThat(scns(read(Span.during(minute(1) + 1, minute(9))))).containsExactly(2L, 4L, 6L);
  }

  @Test
  void namesFilesThatRepeatOrOverlap(@TempDir Path other) throws IOException {
    archive(CHANGES);
    Path copy = Files.copy(files().get(0), dir.resolve(name(0).replace(".avro", " (1).avro")));
    assertRefused(Span.ALL, copy.toString(), "second copy");
    Files.delete(copy);

    try (Archiver whole = Archiver.open(other)) {
      whole.append(MemoryHistory.of(CHANGES.subList(0, 3)), written -> {});
    }
    Path wide = FileList.of(other).oldest().path();
    Path overlap = Files.copy(wide, dir.resolve(wide.getFileName()));
    assertRefused(Span.ALL, "SCN 1 twice", "SCN 2 twice", wide.getFileName().toString());
    Files.delete(overlap);

    Files.copy(files().get(0), files().get(1), StandardCopyOption.REPLACE_EXISTING);
    assertRefused(Span.ALL, name(1), "a copy of " + name(0));
  }

  @Test
  void noCutAndNoFlippedBitGoesUnnamed() throws IOException {
    archive(CHANGES.subList(0, 2));
    Path file = files().get(0);
    byte[] good = Files.readAllBytes(file);
    for (int place = 0; place < good.length; place += place < good.length - 900 ? 7 : 1) {
      Files.write(file, Arrays.copyOf(good, place));
      assertRefused(Span.ALL, name(0), "cut short");

      byte[] flipped = good.clone();
      flipped[place] ^= (byte) (1 << (place % 8));
      Files.write(file, flipped);
      assertThatThrownBy(() -> all(read(Span.ALL)))
          .as("byte %d", place)
          .hasMessageContaining(name(0));
    }
  }

  @Test
  void aFailureLeavesNoHalfFileAndWhatAKillLeftIsRemoved() throws IOException {
    MemoryHistory failing =
        new MemoryHistory(
            MemoryHistory.SHOP,
            new ScnRange(1, 6),
            () ->
                CHANGES.stream()
                    .peek(
                        change -> {
                          if (change.scn() == 4) {
                            throw new HistoryException("Kafka is gone");
                          }
                        }));
    assertThatThrownBy(() -> archive(failing)).hasMessage("Kafka is gone");
    assertThat(dir.toFile().list()).containsExactlyInAnyOrder(".archive.lock", name(0));

    Files.writeString(dir.resolve(".partial-whole"), "half");
    assertThat(scns(read(Span.ALL))).containsExactly(1L, 1L);
    archive(CHANGES);
    assertThat(dir.resolve(".partial-whole")).doesNotExist();
    assertThat(all(read(Span.ALL))).isEqualTo(CHANGES);
  }

  @Test
  void refusesASecondArchiverAndAHistoryThatDoesNotFollowOn() {
    archive(CHANGES.subList(0, 3));
    try (Archiver first = Archiver.open(dir)) {
      assertThatThrownBy(() -> Archiver.open(dir)).hasMessageContaining("Another hubcap archive");
    }
    Identity afresh = new Identity("shop", "journal-2");
    assertThatThrownBy(
            () -> archive(new MemoryHistory(afresh, new ScnRange(1, 6), CHANGES::stream)))
        .hasMessageContainingAll("journal-1", "journal-2", "new directory");
    assertThatThrownBy(
            () -> archive(new MemoryHistory(MemoryHistory.SHOP, new ScnRange(5, 6), Stream::empty)))
        .hasMessageContaining("no longer has SCN 3 to 4");
    assertThatThrownBy(() -> archive(CHANGES.subList(0, 1)))
        .hasMessageContaining("reaches SCN 2, and the journal only SCN 1");
  }

  @Test
  void refusesAJournalThatWasRestoredAndHasSinceOvertakenTheArchive() {
    List<MinedChange> old = CHANGES.subList(0, 3);
    MinedChange later = at(4, insert(4));
    List<List<MinedChange>> restored =
        List.of(
            List.of(old.get(0), at(2, minute(90), insert(9)), later),
            List.of(old.get(0), later),
            List.of(old.get(0), old.get(2), at(3, insert(9)), later));
    try (Archiver follower = Archiver.open(dir)) {
      follower.append(
          new MemoryHistory(MemoryHistory.SHOP, new ScnRange(1, 3), old::stream), written -> {});
      assertThatThrownBy(() -> follower.append(MemoryHistory.of(restored.get(0)), written -> {}))
          .hasMessageContaining("different transactions up to SCN 3");
    }
    for (List<MinedChange> journal : restored) {
      assertThatThrownBy(() -> archive(journal))
          .hasMessageContaining("different transactions up to SCN 3");
    }
    History aged =
        new MemoryHistory(MemoryHistory.SHOP, new ScnRange(4, 4), () -> Stream.of(later));
    assertThat(archive(aged)).map(Archiver.Written::scns).containsExactly(new ScnRange(4, 4));
  }

  @Test
  void refusesAnotherDeploymentsFileThatFitsByName(@TempDir Path other) throws IOException {
    archive(CHANGES);
    try (Archiver archiver = Archiver.open(other, 1)) {
      archiver.append(
          new MemoryHistory(new Identity("test", "j"), new ScnRange(1, 6), CHANGES::stream),
          written -> {});
    }
    Files.copy(other.resolve(name(1)), files().get(1), StandardCopyOption.REPLACE_EXISTING);
    assertRefused(Span.ALL, name(1), "deployment test");
  }

  @Test
  void theNewestFileKnowsEveryRename() {
    archive(CHANGES);
    archive(Stream.concat(CHANGES.stream(), Stream.of(at(7, insert(7)))).toList());
    Renames renames = ArchiveHistory.open(dir).renames();
    assertThat(renames.namesOf(ORDERS)).containsExactly(ORDERS.name(), SALES.name());
    assertThat(renames.placeOf(ORDERS, "amount")).isEqualTo(1);
  }

  private List<Archiver.Written> archive(List<MinedChange> changes) {
    return archive(MemoryHistory.of(changes));
  }

  /** A file for each transaction. */
  private List<Archiver.Written> archive(History history) {
    List<Archiver.Written> written = new ArrayList<>();
    try (Archiver archiver = Archiver.open(dir, 1)) {
      archiver.append(history, written::add);
    }
    return written;
  }

  private ChangeStream read(Span span) {
    return ArchiveHistory.open(dir).read(span);
  }

  private void assertRefused(Span span, String... message) {
    assertThatThrownBy(() -> read(span))
        .isInstanceOf(HistoryException.class)
        .hasMessageContainingAll(message);
  }

  private List<Path> files() {
    return FileList.of(dir).files().stream().map(ArchiveFile::path).toList();
  }

  private String name(int place) {
    return files().get(place).getFileName().toString();
  }
}
