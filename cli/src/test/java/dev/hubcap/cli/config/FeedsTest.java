package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.TableName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedsTest {
  @TempDir Path directory;

  @Test
  void aListNamesTheTables() {
    FeedSettings feeds = read("feeds: [public.orders, sales.*]");

    assertThat(feeds.selects(new TableName("sales", "Order Lines"))).isTrue();
    assertThat(feeds.selects(new TableName("public", "staff"))).isFalse();
    assertThat(read("feeds: []").isSet()).isFalse();
    assertThat(read("feeds:").isSet()).isFalse();
  }

  @Test
  void aBlockHasEveryKey() {
    FeedSettings feeds =
        read(
            """
            feeds:
              include: [public.*]
              exclude: [public.staff]
              retention: 2d
              max-record-bytes: 20000
              skip-through: 7
            """);

    assertThat(feeds)
        .isEqualTo(
            new FeedSettings(
                List.of("public.*"), List.of("public.staff"), Duration.ofDays(2), 20_000, 7));
    assertThat(feeds.selects(new TableName("public", "staff"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [orders]                                  | feeds[0]: expected schema.table
          public.orders                             | as in include: [public.orders]
          { retention: 1d }                         | feeds.include: missing
          { include: [a.b], retention: 0s }         | feeds.retention: expected more than zero
          { include: [a.b], max-record-bytes: 1MB } | from 10000 to 100000000
          { include: [a.b], skip-through: -1 }      | feeds.skip-through: expected an SCN
          """)
  void refusesWhatIsWrong(String value, String problem) {
    assertThat(new SampleFile(directory).problems(SampleFile.MINIMAL + "feeds: " + value))
        .contains(problem);
  }

  private FeedSettings read(String yaml) {
    return new SampleFile(directory).read(SampleFile.MINIMAL + yaml).feeds();
  }
}
