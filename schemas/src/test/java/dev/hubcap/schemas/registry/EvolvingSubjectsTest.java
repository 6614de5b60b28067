package dev.hubcap.schemas.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.registry.ScriptedRegistry.Request;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EvolvingSubjectsTest {
  private static final Schema INT = Schema.create(Schema.Type.INT);

  @AutoClose
  private final ScriptedRegistry server =
      new ScriptedRegistry().answer(409, "{'error_code':409,'message':'Incompatible.'}");

  private final SchemaRegistry client = new RestSchemaRegistry(List.of(server.uri()));

  @Test
  void aSubjectWithoutALevelStopsChecking() {
    server.answer(404, "{'error_code':40408,'message':'None.'}").answer(200, "{'id':4}");

    assertThat(client.registerEvolving("a", INT)).isEqualTo(4);
    assertThat(server.requests)
        .extracting(Request::line)
        .containsExactly(
            "POST /subjects/a/versions",
            "GET /config/a",
            "PUT /config/a",
            "POST /subjects/a/versions");
  }

  @Test
  void aLevelThatSomeoneChoseStands() {
    server.answer(200, "{'compatibilityLevel':'FULL'}");

    assertThatThrownBy(() -> client.registerEvolving("a", INT))
        .hasMessageContaining("Incompatible");
    assertThat(server.requests).hasSize(2);
  }
}
