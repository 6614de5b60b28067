package dev.hubcap.registry;

import static dev.hubcap.registry.Fixtures.assertRefused;
import static dev.hubcap.registry.Fixtures.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTextTest {
  @Test
  void spellingDoesNotMatter() {
    assertThat(SchemaText.of(json(" { 'type' : 'int' } "))).isEqualTo(SchemaText.of(json("'int'")));
  }

  @Test
  void docsDefaultsAndPropertiesSurvive() {
    String schema =
        json(
            "{'type':'record','name':'R','doc':'d','fields':"
                + "[{'name':'f','type':'int','default':1,'column':'Größe'}],'table':{'key':[1]}}");

    assertThat(SchemaText.of(schema).json()).isEqualTo(schema);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "7",
        "'nonsense'",
        "'int' 'int'",
        "{'type':'record','name':'R'}",
        "{'type':'record','name':'R','fields':[{'name':'f','type':'Unknown'}]}",
        "{'type':'record','name':'R','fields':[{'name':'f','type':'int','default':'x'}]}"
      })
  void refusesWhatIsNotASchema(String text) {
    assertRefused(ApiError.INVALID_SCHEMA, () -> SchemaText.of(json(text)));
  }

  @Test
  void nestingIsBounded() {
    assertThat(SchemaText.of(arrays(200)).json()).isEqualTo(arrays(200));
    assertThatThrownBy(() -> SchemaText.of(arrays(201))).hasMessageContaining("deeper than 200");
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 10_000})
  void nestingThroughNamesIsBoundedToo(int length) {
    String link = "{'type':'record','name':'R%d','fields':[{'name':'f','type':'R%d'}]}";
    String chain =
        IntStream.range(0, length)
            .mapToObj(i -> link.formatted(i, (i + 1) % length))
            .collect(joining(",", "[", "]"));

    assertRefused(ApiError.INVALID_SCHEMA, () -> SchemaText.of(json(chain)));
  }

  @Test
  void namesAreBounded() {
    String schema = "{'type':'fixed','size':1,'name':'F','namespace':'" + "n".repeat(1001) + "'}";

    assertThatThrownBy(() -> SchemaText.of(json(schema))).hasMessageContaining("longer than 1000");
  }

  private static String arrays(int depth) {
    return json("{'type':'array','items':".repeat(depth) + "'int'" + "}".repeat(depth));
  }
}
