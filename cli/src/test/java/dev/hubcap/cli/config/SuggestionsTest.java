package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestionsTest {
  private static final List<String> WORDS = List.of("url", "user", "password", "hub");

  @ParameterizedTest
  @CsvSource({
    "hbu, hub",
    "URL, url",
    "uri, url",
    "users, user",
    "passwd, password",
    "pass, password",
    "username, user"
  })
  void findsTheWordThatWasMeant(String word, String meant) {
    assertThat(Suggestions.closest(word, WORDS)).contains(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "u", "host", "database"})
  void offersNothingFarFetched(String word) {
    assertThat(Suggestions.closest(word, WORDS)).isEmpty();
  }

  @Test
  void nearerBeatsEarlier() {
    assertThat(Suggestions.closest("stroe-12", List.of("store-11", "store-12")))
        .contains("store-12");
  }
}
