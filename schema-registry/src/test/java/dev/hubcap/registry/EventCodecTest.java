package dev.hubcap.registry;

import static dev.hubcap.registry.Fixtures.ORDERS;
import static dev.hubcap.registry.Fixtures.assertRefused;
import static dev.hubcap.registry.Fixtures.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.registry.Event.DefaultLevel;
import dev.hubcap.registry.Event.Deletion;
import dev.hubcap.registry.Event.SubjectLevel;
import dev.hubcap.registry.Event.Takeover;
import dev.hubcap.registry.Event.Version;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventCodecTest {
  @Test
  void formatOneStaysAsExistingTopicsHaveIt() {
    assertStoredAs(
        new Version(ORDERS, 2, 7, new SchemaText("\"int\"")),
        "{'format':1,'type':'version','subject':'orders','version':2,'id':7,'schema':'\\'int\\''}");
    assertStoredAs(
        new SubjectLevel(ORDERS, Compatibility.NONE),
        "{'format':1,'type':'subject-level','subject':'orders','level':'NONE'}");
    assertStoredAs(
        new DefaultLevel(Compatibility.FULL), "{'format':1,'type':'default-level','level':'FULL'}");
    assertStoredAs(new Takeover("a", null), "{'format':1,'type':'takeover','writer':'a'}");
  }

  @Test
  void formatTwoStaysAsExistingTopicsHaveIt() {
    assertStoredAs(
        new Version(ORDERS, 1, 1, new SchemaText("[]", List.of(new Reference("R", ORDERS, 3)))),
        "{'format':2,'type':'version','subject':'orders','version':1,'id':1,'schema':'[]','references':[{'name':'R','subject':'orders','version':3}]}");
    assertStoredAs(
        new Deletion(ORDERS, List.of(1, 2), false, true),
        "{'format':2,'type':'deletion','subject':'orders','permanent':false,'whole':true,'versions':[1,2]}");
    assertStoredAs(
        new SubjectLevel(ORDERS, null),
        "{'format':2,'type':'no-subject-level','subject':'orders'}");
    assertStoredAs(
        new Takeover("a", new Instance(1, "http://h:1", "a", "p")),
        "{'format':1,'type':'takeover','writer':'a','master':{'id':1,'url':'http://h:1','incarnation':'a','proof':'p'}}");
  }

  @Test
  void anyTextSurvivesEvenHalfASurrogatePair() {
    Event event = new Version(ORDERS, 1, 1, new SchemaText("表😀" + (char) 0xD800 + "x"));

    assertThat(EventCodec.decode(EventCodec.encode(event))).isEqualTo(event);
  }

  @Test
  void refusesARecordThatKafkaWouldNotTake() {
    Event event = new Version(ORDERS, 1, 1, new SchemaText("x".repeat(1_000_000)));

    assertRefused(ApiError.TOO_LARGE, () -> EventCodec.encode(event));
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(
      strings = {
        "",
        "text",
        "{'subject':'a'}",
        "{'format':1,'type':'other'}",
        "{'format':1,'type':'version'}",
        "{'format':1,'type':'default-level','level':'SOME'}"
      })
  void refusesForeignRecords(String record) {
    byte[] bytes = record == null ? null : json(record).getBytes(UTF_8);

    assertThatThrownBy(() -> EventCodec.decode(bytes))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("its own topic");
  }

  private static void assertStoredAs(Event event, String stored) {
    assertThat(EventCodec.encode(event)).asString(UTF_8).isEqualTo(json(stored));
    assertThat(EventCodec.decode(json(stored).getBytes(UTF_8))).isEqualTo(event);
  }
}
