package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordSafetyTest {
  private static final String PART = "zq7";
  private static final List<String> PUNCTUATION =
      List.of(
          "", ",", ", ", ":", ": ", " ", " #", "{", "}", "[", "]", "*", "&", "!", "|", ">", "'",
          "\"", "\\", "%", "@", "? ", "\t", "\n");

  private SampleFile file;

  @BeforeEach
  void createFile(@TempDir Path directory) {
    file = new SampleFile(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "    password: PW",
        "    password: \"PW\"",
        "    password:PW",
        "  s3: { url: 'jdbc:postgresql://db3/d', user: u, password: PW }",
        "  s3: { pasword: PW, user: u }",
        "  s3: { user: u, credential: PW }",
        "  s3: { url: 'jdbc:postgresql://db3/d', user: u, password:PW }",
        "  s3: { url: 'jdbc:postgresql://db3/d', user: u password:PW }",
        "  s3: { url: jdbc:postgresql://u:PW@db3/d, user: u }",
        "kafka: { bootstrap.servers: 'k:1', ssl.key.password: PW }"
      })
  void noPunctuationBringsAPasswordOut(String template) {
    for (String first : PUNCTUATION) {
      for (String second : PUNCTUATION) {
        for (String password :
            List.of(first + PART + second + PART, PART + first + PART + second + PART)) {
          // After a line break, "word: " is a key of its own by any reading.
          if (first.equals("\n") && second.startsWith(":")) {
            continue;
          }
          String text = SampleFile.OPEN_NODE + template.replace("PW", password) + "\n";
          assertThat(printed(text).replace(file.directory().toString(), ""))
              .as(text)
              .doesNotContain(PART);
        }
      }
    }
  }

  private String printed(String text) {
    try {
      return file.read(text).toString();
    } catch (ConfigException e) {
      assertThat(e).hasNoCause();
      assertThat(e.getMessage()).isNotEmpty();
      return e.getMessage();
    }
  }

  @Test
  void restOfAPasswordIsReportedByColumn() {
    assertThat(file.problems(SampleFile.MINIMAL.replace("u }", "u, password: a,b: c }")))
        .isEqualTo(
            "4: nodes.s1: at column 65: unknown key; put a value that has a comma in quotes");
  }

  @Test
  void misspeltKeysAreStillSuggested() {
    assertThat(file.problems(SampleFile.OPEN_NODE + "    passwd: abc"))
        .isEqualTo("8: nodes.s2.passwd: unknown key; did you mean password?");
    assertThat(file.problems(SampleFile.MINIMAL.replace("hub: true", "password: a, hbu: true")))
        .isEqualTo("3: nodes.hub: at column 67: unknown key; did you mean hub?");
  }

  @Test
  void settingsPrintNoValues() {
    assertThat(new Secret("abc")).hasToString("[hidden]");
    assertThat(new KafkaSettings(null, Map.of("bootstrap.servers", "k:1")))
        .hasToString("KafkaSettings[bootstrap.servers]");
  }

  @Test
  void driverLogsNothingAboutABadUrl() {
    List<String> logged = new ArrayList<>();
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord entry) {
            logged.add(entry.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    Logger driver = Logger.getLogger("org.postgresql");
    driver.addHandler(handler);
    try {
      file.problems(SampleFile.MINIMAL.replace("db0", "db0:port").replace("db1", "db1/extra"));
      Logger.getLogger("org.postgresql.Driver").warning("audible again");
    } finally {
      driver.removeHandler(handler);
    }
    assertThat(logged).containsExactly("audible again");
  }
}
