package dev.hubcap.registry;

import static dev.hubcap.registry.ServedInstance.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deleting, references and compatibility tests, as Confluent's clients use them. */
class SubjectsApiTest {
  private static final String MONEY =
      "{'type':'record','name':'Money','namespace':'x','fields':[{'name':'cents','type':'%s'}]}";
  private static final String ORDER =
      "{'type':'record','name':'Order','fields':[{'name':'total','type':'x.Money'}]}";

  private final MemoryTopic topic = new MemoryTopic();
  @AutoClose private final ServedInstance api = ServedInstance.alone(topic, null);

  @Test
  void aSoftDeletionHidesTheVersionAndKeepsItsId() {
    register("a", "'int'");
    register("a", "'long'");

    assertThat(api.ok("DELETE", "/subjects/a/versions/latest", "").asInt()).isEqualTo(2);

    assertThat(api.get("/subjects/a/versions")).isEqualTo(tree("[1]"));
    assertThat(api.get("/subjects/a/versions?deleted=true")).isEqualTo(tree("[1,2]"));
    assertThat(api.get("/subjects/a/versions?deletedOnly=true")).isEqualTo(tree("[2]"));
    assertThat(api.get("/subjects?deletedOnly=true")).isEmpty();
    assertThat(api.get("/subjects/a/versions/latest").path("version").asInt()).isEqualTo(1);
    assertThat(api.get("/subjects/a/versions/2?deleted=true").path("id").asInt()).isEqualTo(2);
    assertThat(api.get("/schemas/ids/2/schema")).isEqualTo(tree("'long'"));
    assertThat(api.refusal("GET", "/subjects/a/versions/2", "")).isEqualTo(40402);
    assertThat(api.refusal("POST", "/subjects/a", body("'long'"))).isEqualTo(40403);
    assertThat(api.ok("POST", "/subjects/a?deleted=true", body("'long'")).path("version").asInt())
        .isEqualTo(2);
    assertThat(api.refusal("DELETE", "/subjects/a/versions/2", "")).isEqualTo(40406);
    assertThat(register("a", "'long'")).isEqualTo(2);
    assertThat(api.get("/subjects/a/versions")).isEqualTo(tree("[1,3]"));
  }

  @Test
  void aPermanentDeletionFollowsASoftOneAndItsIdIsNeverGivenAgain() {
    register("b", "'int'");
    register("a", "'int'");
    register("a", "'long'");
    api.ok("PUT", "/config/a", "{'compatibility':'NONE'}");

    assertThat(api.ok("DELETE", "/subjects/a", "")).isEqualTo(tree("[1,2]"));
    assertThat(api.get("/subjects")).isEqualTo(tree("['b']"));
    assertThat(api.get("/subjects?deletedOnly=true")).isEqualTo(tree("['a']"));
    assertThat(api.refusal("GET", "/subjects/a/versions", "")).isEqualTo(40401);
    assertThat(api.refusal("GET", "/config/a", "")).isEqualTo(40408);
    assertThat(api.refusal("DELETE", "/subjects/a", "")).isEqualTo(40404);
    assertThat(api.ok("DELETE", "/subjects/a?permanent=true", "")).isEqualTo(tree("[1,2]"));

    try (ServedInstance restarted = restart()) {
      assertThat(restarted.get("/subjects?deleted=true")).isEqualTo(tree("['b']"));
      assertThat(restarted.get("/schemas/ids/1/versions"))
          .isEqualTo(tree("[{'subject':'b','version':1}]"));
      assertThat(restarted.refusal("GET", "/schemas/ids/2", "")).isEqualTo(40403);
      assertThat(restarted.ok("POST", "/subjects/a/versions", body("'long'")))
          .isEqualTo(tree("{'id':3}"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shop.table.public.t",
        "shop.apply.s1-value",
        "shop.status-value",
        "shop.feed.public.t-key"
      })
  void theDeploymentsOwnIdsCannotBeForgotten(String subject) {
    register(subject, "'int'");
    api.ok("DELETE", "/subjects/" + subject, "");

    assertThat(api.refusal("DELETE", "/subjects/" + subject + "?permanent=true", ""))
        .isEqualTo(42205);
    assertThat(api.refusal("DELETE", "/subjects/" + subject + "/versions/1?permanent=true", ""))
        .isEqualTo(42205);
  }

  @Test
  void referencesResolveThroughEachOtherAndSurviveARestart() {
    register("money", MONEY.formatted("int"));
    String order = referring(ORDER, "x.Money", "money", -1);
    api.ok("POST", "/subjects/order/versions", order);
    api.ok("POST", "/subjects/any/versions", referring("['null','Order']", "Order", "order", 1));
    api.ok("POST", "/subjects/bare/versions", referring("'Order'", "Order", "order", 1));

    try (ServedInstance restarted = restart()) {
      assertThat(restarted.get("/schemas/ids/2/schema")).isEqualTo(tree(ORDER));
      assertThat(restarted.get("/schemas/ids/2").path("references"))
          .isEqualTo(tree("[{'name':'x.Money','subject':'money','version':1}]"));
      assertThat(restarted.get("/subjects/any/versions/1/schema"))
          .isEqualTo(tree("['null','Order']"));
      assertThat(restarted.ok("POST", "/subjects/order", order).path("id").asInt()).isEqualTo(2);
      assertThat(restarted.get("/subjects/order/versions/1/referencedby")).isEqualTo(tree("[3,4]"));
    }
  }

  @Test
  void compatibilityLooksThroughReferences() {
    register("money", MONEY.formatted("int"));
    register("money", MONEY.formatted("long"));
    api.ok("POST", "/subjects/order/versions", referring(ORDER, "x.Money", "money", 2));

    assertThat(
            api.refusal(
                "POST", "/subjects/order/versions", referring(ORDER, "x.Money", "money", 1)))
        .isEqualTo(409);
    assertThat(
            api.refusal(
                "POST", "/subjects/order/versions", referring(ORDER, "x.Money", "money", 3)))
        .isEqualTo(42201);
    assertThat(api.refusal("POST", "/subjects/order/versions", body(ORDER))).isEqualTo(42201);
  }

  @Test
  void whatIsReferredToStaysForAsLongAsItsReferrerResolves() {
    register("money", MONEY.formatted("int"));
    String order = referring(ORDER, "x.Money", "money", 1);
    api.ok("POST", "/subjects/order/versions", order);

    assertThat(api.refusal("DELETE", "/subjects/money", "")).isEqualTo(42206);
    api.ok("DELETE", "/subjects/order", "");
    api.ok("DELETE", "/subjects/money/versions/1", "");
    assertThat(api.refusal("POST", "/subjects/other/versions", order)).isEqualTo(42201);
    assertThat(api.refusal("DELETE", "/subjects/money?permanent=true", "")).isEqualTo(42206);
    api.ok("DELETE", "/subjects/order/versions/1?permanent=true", "");
    assertThat(api.ok("DELETE", "/subjects/money?permanent=true", "")).isEqualTo(tree("[1]"));
  }

  @Test
  void aCompatibilityTestAnswersAndRegistersNothing() {
    api.ok("PUT", "/config/a", "{'compatibility':'NONE'}");
    register("a", "'string'");
    register("a", "'int'");
    api.ok("PUT", "/config/a", "{'compatibility':'BACKWARD_TRANSITIVE'}");
    int records = topic.records.size();

    assertThat(test("a/versions/latest")).isEqualTo(tree("{'is_compatible':true}"));
    assertThat(test("a/versions/1")).isEqualTo(tree("{'is_compatible':false}"));
    assertThat(test("a/versions?verbose=true").path("messages").get(0).asText())
        .contains("version 1");
    assertThat(test("new/versions/latest")).isEqualTo(tree("{'is_compatible':true}"));
    assertThat(topic.records).hasSize(records);
  }

  @Test
  void levelsCanBeTakenBack() {
    api.ok("PUT", "/config", "{'compatibility':'FULL'}");
    api.ok("PUT", "/config/a", "{'compatibility':'NONE'}");

    assertThat(api.ok("DELETE", "/config/a", "")).isEqualTo(tree("{'compatibilityLevel':'NONE'}"));
    assertThat(api.ok("DELETE", "/config", "")).isEqualTo(tree("{'compatibilityLevel':'FULL'}"));
    assertThat(api.get("/config/a?defaultToGlobal=true"))
        .isEqualTo(tree("{'compatibilityLevel':'BACKWARD'}"));
  }

  @Test
  void normalizingOverlooksTheOrderOfProperties() {
    String path = "/subjects/a/versions?normalize=true";

    assertThat(api.ok("POST", path, body("{'type':'int','b':1,'a':2}")))
        .isEqualTo(api.ok("POST", path, body("{'a':2,'type':'int','b':1}")));
    assertThat(register("a", "{'type':'int','b':1,'a':2}")).isEqualTo(2);
  }

  @Test
  void listsSchemasByPages() {
    register("a", "'int'");
    register("a", "'long'");
    register("b", "'long'");

    assertThat(api.get("/schemas?offset=1&limit=1").findValuesAsText("id")).containsExactly("2");
    assertThat(api.get("/schemas?latestOnly=true").findValuesAsText("version"))
        .containsExactly("2", "1");
    assertThat(api.get("/schemas?subjectPrefix=b")).hasSize(1);
    assertThat(api.get("/schemas/ids/2/subjects")).isEqualTo(tree("['a','b']"));
    assertThat(api.get("/schemas/types")).isEqualTo(tree("['AVRO']"));
  }

  private ServedInstance restart() {
    api.close();
    return ServedInstance.alone(topic, null);
  }

  private JsonNode test(String path) {
    return api.ok("POST", "/compatibility/subjects/" + path, body("'long'"));
  }

  private int register(String subject, String schema) {
    return api.ok("POST", "/subjects/" + subject + "/versions", body(schema)).path("id").asInt();
  }

  private static String body(String schema) {
    return "{'schema':'" + schema.replace("'", "\\'") + "'}";
  }

  private static String referring(String schema, String name, String subject, int version) {
    return "{'references':[{'name':'%s','subject':'%s','version':%d}],"
            .formatted(name, subject, version)
        + body(schema).substring(1);
  }
}
