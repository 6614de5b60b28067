package dev.hubcap.registry;

import static dev.hubcap.registry.Fixtures.ORDERS;
import static dev.hubcap.registry.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.registry.Event.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompatibilityTest {
  @ParameterizedTest
  @CsvSource({
    "int, int, int, NONE BACKWARD BACKWARD_TRANSITIVE FORWARD FORWARD_TRANSITIVE FULL FULL_TRANSITIVE",
    "int, int, long, NONE BACKWARD BACKWARD_TRANSITIVE",
    "long, long, int, NONE FORWARD FORWARD_TRANSITIVE",
    "int, int, string, NONE",
    "string, int, int, NONE BACKWARD FORWARD FULL",
    "int, long, long, NONE BACKWARD BACKWARD_TRANSITIVE FORWARD FULL",
    "long, int, int, NONE BACKWARD FORWARD FORWARD_TRANSITIVE FULL"
  })
  void eachLevelAcceptsWhatItPromises(String first, String second, String next, String accepting) {
    assertThat(Arrays.stream(Compatibility.values()))
        .filteredOn(level -> objections(level, withField(next), history(first, second)).isEmpty())
        .map(Compatibility::name)
        .containsExactly(accepting.split(" "));
  }

  @Test
  void aRefusalSaysWhichVersionAndWhere() {
    assertThat(objections(Compatibility.BACKWARD, withField("int"), history("int", "long")))
        .singleElement()
        .asString()
        .contains("BACKWARD", "version 2", "/fields/0/type");
  }

  private static List<String> objections(
      Compatibility level, SchemaText next, List<Version> history) {
    return level.objections(next, history, schema -> schema.parse(List.of()));
  }

  private static List<Version> history(String... types) {
    List<Version> history = new ArrayList<>();
    for (String type : types) {
      history.add(new Version(ORDERS, history.size() + 1, history.size() + 1, withField(type)));
    }
    return history;
  }

  private static SchemaText withField(String type) {
    return SchemaText.of(
        json("{'type':'record','name':'R','fields':[{'name':'f','type':'" + type + "'}]}"));
  }
}
