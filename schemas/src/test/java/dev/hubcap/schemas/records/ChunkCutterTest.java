package dev.hubcap.schemas.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.UnreadableRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChunkCutterTest {
  private static final List<Change> ONE_LARGE_ROW =
      List.of(new Change.RowChange(1, null, Row.ofText("x".repeat(1000))));

  @Test
  void anyTransactionComesBackFromBoundedChunks() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int target = 16 + random.nextInt(300);
      List<Change> changes =
          Stream.generate(() -> change(random, target)).limit(random.nextInt(40)).toList();

      List<Chunk> chunks = Samples.cut(target, changes);

      String which = "seed " + seed;
      assertThat(read(new ChangeReader(), chunks)).as(which).isEqualTo(changes);
      // A fragment's own framing may exceed the target.
      assertThat(chunks).as(which).allMatch(chunk -> chunk.changes().byteCount() <= target + 8);
      assertThat(chunks)
          .as(which)
          .allMatch(
              chunk ->
                  chunk.index() == chunks.indexOf(chunk)
                      && chunk.last() == (chunk.index() == chunks.size() - 1));
      assertThat(chunks.stream().mapToLong(Chunk::rows).sum())
          .as(which)
          .isEqualTo(changes.stream().filter(Change.RowChange.class::isInstance).count());
    }
  }

  @Test
  void aTransactionThatStartsAgainForgetsTheHalfRowBeforeIt() {
    List<Chunk> chunks = Samples.cut(100, ONE_LARGE_ROW);
    ChangeReader reader = new ChangeReader();

    assertThat(read(reader, chunks.subList(0, 3))).isEmpty();
    assertThat(read(reader, chunks)).isEqualTo(ONE_LARGE_ROW);
  }

  @Test
  void aRowWithAPartMissingIsRefused() {
    List<Chunk> chunks = new ArrayList<>(Samples.cut(100, ONE_LARGE_ROW));
    Chunk endsEarly = new Chunk(Samples.COMMIT, null, 0, true, 0, chunks.get(0).changes());
    chunks.remove(2);

    assertThatThrownBy(() -> read(new ChangeReader(), chunks))
        .isInstanceOf(UnreadableRecordException.class);
    assertThatThrownBy(() -> new ChangeReader().read(endsEarly))
        .hasMessageContaining("ends inside a change");
  }

  private static Change change(Random random, int target) {
    if (random.nextBoolean()) {
      return Samples.EVERY_KIND.get(random.nextInt(Samples.EVERY_KIND.size()));
    }
    return new Change.RowChange(
        random.nextInt(1000),
        null,
        Row.build(
            random.nextInt(4),
            column -> {
              byte[] value = new byte[random.nextInt(random.nextBoolean() ? 8 : 3 * target)];
              random.nextBytes(value);
              return value;
            }));
  }

  private static List<Change> read(ChangeReader reader, List<Chunk> chunks) {
    return chunks.stream().flatMap(chunk -> reader.read(chunk).stream()).toList();
  }
}
