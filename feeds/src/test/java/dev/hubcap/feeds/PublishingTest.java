package dev.hubcap.feeds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.registry.RegistryException;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every change reaches its feed once and in order, or the feed stops. */
class PublishingTest {
  private final Bench bench = new Bench();
  private final int a = bench.version("a", "a", "k:id:integer", "v:v:text");
  private final int b = bench.version("b", "b", "k:id:integer", "v:v:text");

  private static Change insert(int table, int id, String value) {
    return new Change.RowChange(table, null, Row.ofText("" + id, value));
  }

  @Test
  void killsAndChangesOfSelectionNeitherLoseNorRepeatAChange() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Bench history = new Bench();
      List<String> names = List.of("a", "b");
      List<List<String>> expected = List.of(new ArrayList<>(), new ArrayList<>());
      for (int transaction = 0, id = 0; transaction < 12; transaction++) {
        List<Change> changes = new ArrayList<>();
        for (int left = 1 + random.nextInt(6); left > 0; left--, id++) {
          int table = random.nextInt(2);
          String name = names.get(table);
          String value = "x".repeat(random.nextInt(4) == 0 ? 700 : 30);
          changes.add(insert(history.version(name, name, "k:id:integer", "v:v:text"), id, value));
          expected.get(table).add("%d c ->%d,%s".formatted(id, id, value));
        }
        history.commit(changes.toArray(Change[]::new));
        history.selected =
            List.of(Set.of("a"), Set.of("b"), Set.of("a", "b")).get(random.nextInt(3));
        history.maxRecordBytes = random.nextInt(4) == 0 ? 500 : 5_000;
        history.restart();
        while (random.nextInt(25) > 0 && history.step()) {
          if (random.nextBoolean()) {
            history.save();
          }
        }
      }
      history.selected = Set.of("a", "b");
      history.maxRecordBytes = 5_000;
      history.run();

      assertThat(List.of(history.feed("a"), history.feed("b")))
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  @Test
  void newFeedsBeginAtTheOldestWholeTransaction() {
    bench.commit(
        IntStream.range(0, 9)
            .mapToObj(id -> insert(a, id, "x".repeat(150)))
            .toArray(Change[]::new));
    bench.commit(insert(a, 10, "x"));
    bench.oldest = 3;

    bench.run();

    assertThat(bench.feed("a")).containsExactly("10 c ->10,x");
  }

  @Test
  void aGapStopsEveryFeedUntilItIsGivenUp() {
    bench.commit(insert(a, 1, "x"));
    bench.run();
    bench.commit(insert(a, 2, "x"));
    bench.commit(insert(a, 3, "x"));
    bench.oldest = 2;

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(bench::run)
          .hasMessageContaining("after SCN 10, up to 20")
          .hasMessageContaining("feeds.skip-through to 20");
      bench.save();
    }
    assertThat(bench.feed("a")).hasSize(1);

    bench.skipThrough = 20;
    bench.run();
    assertThat(bench.feed("a")).containsExactly("1 c ->1,x", "3 c ->3,x");
  }

  @Test
  void losingTheStartOfATransactionIsAGap() {
    bench.run();
    bench.commit(insert(a, 1, "x".repeat(1000)));
    bench.oldest = 1;

    assertThatThrownBy(bench::run).hasMessageContaining("after SCN 0, up to 10");
  }

  @Test
  void whatWasPublishedMayAgeOut() {
    bench.selected = Set.of("a");
    bench.commit(insert(a, 1, "x"), insert(b, 1, "x"));
    bench.run();
    bench.commit(insert(a, 2, "x"), insert(b, 2, "x"));
    bench.oldest = 1;
    bench.selected = Set.of("a", "b");

    bench.run();

    assertThat(bench.feed("a")).hasSize(2);
    assertThat(bench.feed("b")).containsExactly("2 c ->2,x");
  }

  @Test
  void aFeedThatWasLeftOutForTooLongStopsAlone() {
    bench.commit(insert(b, 1, "x"));
    bench.run();
    bench.selected = Set.of("a");
    bench.commit(insert(b, 2, "x"));
    bench.run();
    bench.commit(insert(a, 3, "x"), insert(b, 3, "x"));
    bench.oldest = 2;
    bench.selected = Set.of("a", "b");

    bench.run();
    assertThat(bench.error("b")).contains("after SCN 10, up to 20");
    assertThat(bench.feed("a")).hasSize(1);
    assertThat(bench.feed("b")).hasSize(1);

    bench.skipThrough = 20;
    bench.run();
    assertThat(bench.error("b")).isNull();
    assertThat(bench.feed("b")).containsExactly("1 c ->1,x", "3 c ->3,x");
  }

  @Test
  void aRecordThatIsTooLargeStopsItsFeedAndCanBeGivenUp() {
    bench.maxRecordBytes = 500;
    bench.commit(insert(a, 1, "x"), insert(a, 2, "secret".repeat(100)), insert(b, 1, "x"));
    bench.commit(insert(a, 3, "x"));

    bench.run();
    assertThat(bench.error("a")).contains("SCN 10", "max-record-bytes").doesNotContain("secret");
    assertThat(bench.feed("a")).hasSize(1);
    assertThat(bench.feed("b")).hasSize(1);

    bench.skipThrough = 10;
    bench.run();
    assertThat(bench.feed("a")).containsExactly("1 c ->1,x", "3 c ->3,x");
  }

  @Test
  void givingUpOneFeedsRecordLosesNothingThatCanBePublished() {
    bench.maxRecordBytes = 500;
    String large = "x".repeat(600);
    bench.commit(insert(b, 1, large), insert(b, 2, "x"));
    bench.commit(insert(b, 3, "x"));
    bench.commit(insert(a, 1, large), insert(a, 2, "x"));
    bench.run();

    bench.skipThrough = 30;
    bench.run();

    assertThat(bench.feed("a")).containsExactly("2 c ->2,x");
    assertThat(bench.feed("b")).containsExactly("2 c ->2,x", "3 c ->3,x");
  }

  @ParameterizedTest
  @CsvSource({"text, 2002", "bytea, 1001"})
  void aRowThatCannotFitIsRefusedBeforeItIsEncoded(String type, int leastBytes) {
    int table = bench.version("c", "a", "k:id:integer", "v:v:" + type);
    bench.commit(insert(table, 1, "\\x" + "00".repeat(1000)));

    bench.maxRecordBytes = leastBytes - 1;
    bench.run();
    assertThat(bench.error("a")).contains("at least " + leastBytes + " bytes");

    bench.maxRecordBytes = leastBytes;
    bench.run();
    assertThat(bench.error("a")).contains("at least").doesNotContain(leastBytes + " bytes");

    bench.maxRecordBytes = leastBytes + 100;
    bench.run();
    assertThat(bench.feed("a")).hasSize(1);
  }

  @Test
  void aRefusedSchemaStopsItsFeedUntilTheRegistryTakesIt() {
    SchemaRegistry lenient = bench.registry;
    bench.registry =
        new SchemaRegistry() {
          @Override
          public int register(String subject, Schema schema) {
            if (subject.equals("shop.feed.public.a-value")) {
              throw new RegistryException(409, "Incompatible");
            }
            return lenient.register(subject, schema);
          }

          @Override
          public Schema schema(int id) {
            return lenient.schema(id);
          }
        };
    bench.commit(insert(a, 1, "x"), insert(b, 1, "x"));

    bench.run();
    assertThat(bench.error("a")).contains("shop.feed.public.a-value", "Incompatible");
    assertThat(bench.committed).hasSize(1);

    bench.registry = lenient;
    bench.run();
    assertThat(bench.feed("a")).isEqualTo(bench.feed("b")).hasSize(1);
  }

  @Test
  void aDeletedTopicIsFilledAgainFromTheJournal() {
    bench.commit(insert(a, 1, "x"), insert(b, 1, "x"));
    bench.run();
    bench.topicIds.remove("shop.feed.public.a");
    bench.committed.clear();

    bench.run();

    assertThat(bench.feed("a")).containsExactly("1 c ->1,x");
    assertThat(bench.feed("b")).isEmpty();
  }

  @Test
  void aLedgerOfANewerReleaseIsRefused() {
    assertThatThrownBy(() -> new Ledger().restore("reading", "{\"format\":2}"))
        .hasMessageContaining("upgrade Hubcap");
  }
}
