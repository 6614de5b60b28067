package dev.hubcap.router;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.Commit;
import java.util.List;
import org.junit.jupiter.api.Test;

class IntakeTest {
  private final Bench bench = new Bench(1);
  private final CaptureRecord first = bench.whole("s1", bench.insert("1"));
  private final CaptureRecord second = bench.whole("s1", bench.insert("2"));

  @Test
  void repeatIsDropped() {
    bench.router.accept(first);
    bench.restart();

    assertThat(bench.router.accept(first)).isInstanceOf(Intake.Repeat.class);
    bench.drain();
    assertThat(bench.insertedIds("hub")).containsExactly("1");
  }

  @Test
  void recordThatBeginsWithARepeatGivesOnlyItsRest() {
    bench.router.accept(first);

    bench.router.accept(
        new CaptureRecord("s1", 2, 0, List.of(first.lastChunk(), second.lastChunk())));

    bench.drain();
    assertThat(bench.insertedIds("hub")).containsExactly("1", "2");
  }

  @Test
  void missingTransactionIsAGap() {
    assertThat(bench.router.accept(second))
        .isEqualTo(
            new Intake.Gap(
                "the last transaction received is at position 0, but the next one follows position 10"));
    assertThat(bench.router.hasWork()).isFalse();
  }

  @Test
  void missingChunkIsAGap() {
    List<CaptureRecord> chunks = bench.large("hub", null, "1", "2", "3");
    bench.router.accept(chunks.get(0));

    assertThat(bench.router.accept(chunks.get(2)))
        .isEqualTo(new Intake.Gap("chunk 1 of the transaction at position 10 is missing"));
  }

  @Test
  void restoredLogThatPassesOverTheLastPositionIsAGap() {
    bench.router.accept(first);
    bench.router.accept(second);

    assertThat(bench.router.accept(new CaptureRecord("s1", 2, 10, List.of(at(15), at(25)))))
        .isEqualTo(
            new Intake.Gap(
                "the last transaction received is at position 20, but the next one follows position 15"));
  }

  @Test
  void interleavedSessionsGiveALargeTransactionOnce() {
    for (CaptureRecord chunk : bench.large("hub", null, "1", "2", "3")) {
      bench.router.accept(new CaptureRecord("hub", 2, chunk.previous(), chunk.chunks()));
      bench.router.accept(chunk);
    }

    bench.drain();
    assertThat(bench.insertedIds("s1")).containsExactly("1", "2", "3");
  }

  private Chunk at(long position) {
    return new Chunk(
        new Commit(position, position, 0), null, 0, true, 1, first.lastChunk().changes());
  }
}
