package dev.hubcap.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hubcap.schemas.records.RoutedRecord;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FanOutTest {
  private static final int SPOKES = 100;

  private final Bench bench = new Bench(SPOKES);
  private final List<String> nodes =
      IntStream.rangeClosed(0, SPOKES)
          .mapToObj(number -> number == 0 ? "hub" : "s" + number)
          .toList();

  @Test
  void everyChangeReachesEveryNodeButItsOriginOnce() {
    for (String node : nodes) {
      bench.router.accept(bench.whole(node, bench.insert(node)));
      bench.drain();
    }

    for (String node : nodes) {
      assertThat(bench.insertedIds(node))
          .isEqualTo(nodes.stream().filter(other -> !other.equals(node)).toList());
    }
    assertThat(bench.insertedIds("journal")).isEqualTo(nodes);
  }

  @ParameterizedTest
  @CsvSource({
    "hub,",
    "s1,01",
    "s2,02",
    "s3,04",
    "s64,8000000000000000",
    "s65,010000000000000000",
    "s100,08000000000000000000000000"
  })
  void hubsTagIsNullAndASpokesIsItsBit(String origin, String tag) {
    bench.restart();

    bench.commit(origin, 0, bench.insert("1"));

    assertThat(bench.topic(origin)).isEmpty();
    assertThat(nodes.stream().flatMap(node -> bench.topic(node).stream()))
        .hasSize(SPOKES)
        .extracting(
            RoutedRecord::origin, record -> record.tag() == null ? null : record.tag().hex())
        .containsOnly(tuple(origin, tag));
  }

  @Test
  void eachRecordNamesTheOneBeforeOnItsOwnTopic() {
    Stream.of("hub", "s65", "s1").forEach(node -> bench.commit(node, 0, bench.insert(node)));

    assertThat(bench.topic("s65"))
        .extracting(RoutedRecord::previous, RoutedRecord::lastScn)
        .containsExactly(tuple(0L, 1L), tuple(1L, 3L));
  }
}
