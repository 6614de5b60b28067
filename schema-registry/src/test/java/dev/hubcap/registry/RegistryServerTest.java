package dev.hubcap.registry;

import static dev.hubcap.registry.ServedInstance.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.registry.MemoryTopic.Fault;
import dev.hubcap.schemas.registry.RegistryException;
import dev.hubcap.schemas.registry.RestSchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.net.http.HttpResponse;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The HTTP API, through the real client and as raw requests. */
class RegistryServerTest {
  private static final Schema INT = Schema.create(Schema.Type.INT);
  private static final Schema LONG = Schema.create(Schema.Type.LONG);
  private static final Schema STRING = Schema.create(Schema.Type.STRING);

  private final MemoryTopic topic = new MemoryTopic();
  @AutoClose private final ServedInstance api = ServedInstance.alone(topic, null);
  private final SchemaRegistry client = new RestSchemaRegistry(List.of(api.url));

  @Test
  void propertiesTellSchemasApartAndSurvive() {
    int first = client.register("a", withNote("größe 表 😀"));
    int second = client.register("a", withNote("other"));

    assertThat(client.schema(first).getProp("note")).isEqualTo("größe 表 😀");
    assertThat(client.schema(second).getProp("note")).isEqualTo("other");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a/b", "a b+c", "100%", "?#&", "表😀", "..", "*", "versions"})
  void anySubjectArrivesUnchanged(String subject) throws Exception {
    client.register(subject, INT);

    assertThat(api.get("/subjects")).extracting(JsonNode::textValue).containsExactly(subject);
  }

  @Test
  void listsAndLooksUpVersions() throws Exception {
    client.register("b", STRING);
    client.register("a", INT);
    client.register("a", LONG);
    JsonNode first = tree("{'subject':'a','version':1,'id':2,'schema':'\\'int\\''}");
    JsonNode second = tree("{'subject':'a','version':2,'id':3,'schema':'\\'long\\''}");

    assertThat(api.get("/subjects")).isEqualTo(tree("['a','b']"));
    assertThat(api.get("/subjects?subjectPrefix=b")).isEqualTo(tree("['b']"));
    assertThat(api.get("/subjects/a/versions")).isEqualTo(tree("[1,2]"));
    assertThat(api.get("/subjects/a/versions/1")).isEqualTo(first);
    assertThat(api.get("/subjects/a/versions/latest")).isEqualTo(second);
    assertThat(api.get("/subjects/a/versions/-1")).isEqualTo(second);
    String lookUp = "{'schema':'\\'int\\'','schemaType':'AVRO','references':[],'metadata':null}";
    assertThat(api.ok("POST", "/subjects/a?normalize=false", lookUp)).isEqualTo(first);
  }

  @Test
  void aSubjectsLevelOverridesTheDefault() throws Exception {
    assertThat(api.get("/config")).isEqualTo(tree("{'compatibilityLevel':'BACKWARD'}"));
    assertThat(api.ok("PUT", "/config", "{'compatibility':'FULL'}"))
        .isEqualTo(tree("{'compatibility':'FULL'}"));
    assertThat(api.get("/config/a?defaultToGlobal=true"))
        .isEqualTo(tree("{'compatibilityLevel':'FULL'}"));
    client.register("a", INT);
    assertClientRefused(409, "a", LONG);

    api.ok("PUT", "/config/a", "{'compatibility':'none'}");

    assertThat(api.get("/config/a")).isEqualTo(tree("{'compatibilityLevel':'NONE'}"));
    assertThat(client.register("a", STRING)).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          GET    | /schemas/ids/2                  |                                           | 40403
          GET    | /schemas/ids/x                  |                                           | 40403
          GET    | /subjects/b/versions            |                                           | 40401
          GET    | /subjects/b/versions/1          |                                           | 40401
          GET    | /subjects/a/versions/2          |                                           | 40402
          GET    | /subjects/a/versions/0          |                                           | 42202
          GET    | /subjects/a/versions/9999999999 |                                           | 42202
          GET    | /subjects/%00/versions          |                                           | 42208
          GET    | /subjects/%FF/versions          |                                           | 42208
          GET    | /config/a                       |                                           | 40408
          GET    | /                               |                                           | 404
          GET    | /associations/resources/a       |                                           | 404
          DELETE | /subjects/b                     |                                           | 40401
          DELETE | /subjects/b/versions/1          |                                           | 40401
          DELETE | /subjects/a/versions/2          |                                           | 40402
          DELETE | /subjects/a/versions/x          |                                           | 42202
          DELETE | /subjects/a?permanent=true      |                                           | 40405
          DELETE | /subjects/a/versions/1?permanent=true |                                     | 40407
          DELETE | /config/a                       |                                           | 40401
          GET    | /subjects?limit=x               |                                           | 400
          PUT    | /mode                           | {'mode':'IMPORT'}                         | 405
          POST   | /compatibility/subjects/a/versions/2 | {'schema':'[]'}                      | 40402
          POST   | /compatibility/subjects/a/versions   | {'schema':'{'}                       | 42201
          OPTIONS| /subjects/a/versions            |                                           | 405
          POST   | /subjects/b                     | {'schema':'[]'}                           | 40401
          POST   | /subjects/a                     | {'schema':'[]'}                           | 40403
          POST   | /subjects/a/versions            | {'schema':'[]'}                           | 409
          POST   | /subjects/b/versions            | {'schema':'{'}                            | 42201
          POST   | /subjects/b/versions            | {}                                        | 42201
          POST   | /subjects/b/versions            | {'schema':'[]','schemaType':'JSON'}       | 42201
          POST   | /subjects/b/versions            | {'schema':'[]','references':[{'name':1}]} | 42201
          POST   | /subjects/b/versions            | {'schema':'[]','id':9}                    | 42201
          POST   | /subjects/b/versions            | {'schema':'[]'} {}                        | 400
          POST   | /subjects/b/versions            |                                           | 400
          PUT    | /config                         | {'compatibility':'SOME'}                  | 42203
          PUT    | /config/a                       | {'compatibility':'NONE','alias':'b'}      | 422
          """)
  void refusesWithConfluentsCodesAndWritesNothing(String method, String path, String body, int code)
      throws Exception {
    client.register("a", INT);
    int records = topic.records.size();

    HttpResponse<String> response =
        send(method, path, "application/json", body == null ? "" : body);

    assertThat(Json.MAPPER.readTree(response.body()).path("error_code").asInt()).isEqualTo(code);
    assertThat(String.valueOf(code)).startsWith(String.valueOf(response.statusCode()));
    assertThat(topic.records).hasSize(records);
  }

  @ParameterizedTest
  @CsvSource({
    ", 415",
    "text/plain, 415",
    "text/plain; x=application/json, 415",
    "application/x-www-form-urlencoded, 415",
    "Application/JSON; charset=utf-8, 200",
    "application/vnd.schemaregistry+json, 200"
  })
  void writesNeedAContentTypeThatAWebPageCannotSend(String type, int status) throws Exception {
    assertThat(send("POST", "/subjects/a/versions", type, "{'schema':'[]'}").statusCode())
        .isEqualTo(status);
    assertThat(send("PUT", "/config", type, "{'compatibility':'NONE'}").statusCode())
        .isEqualTo(status);
  }

  @Test
  void anOversizedSchemaGetsARefusalRatherThanABrokenConnection() {
    assertThat(client.register("a", withNote("x".repeat(899_000)))).isEqualTo(1);
    assertClientRefused(413, "a", withNote("x".repeat(900_000)));
    assertClientRefused(413, "a", withNote("x".repeat(10_000_000)));
  }

  @Test
  void refusesADeeplyNestedBody() throws Exception {
    HttpResponse<String> response = send("PUT", "/config", "application/json", "[".repeat(100_000));

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(response.body()).contains("nesting");
  }

  @Test
  void theClientRidesOutAFailingLog() {
    topic.faults.addAll(List.of(Fault.LOST, Fault.LOST, Fault.LOST, Fault.COMMITTED));

    assertThat(client.register("a", INT)).isEqualTo(1);
    assertThat(topic.faults).isEmpty();
  }

  private void assertClientRefused(int code, String subject, Schema schema) {
    assertThatThrownBy(() -> client.register(subject, schema))
        .isInstanceOfSatisfying(
            RegistryException.class, e -> assertThat(e.errorCode()).isEqualTo(code));
  }

  private static Schema withNote(String note) {
    Schema schema = Schema.create(Schema.Type.INT);
    schema.addProp("note", note);
    return schema;
  }

  private HttpResponse<String> send(String method, String path, String type, String body) {
    return type == null
        ? api.send(method, path, body)
        : api.send(method, path, body, "Content-Type", type);
  }
}
