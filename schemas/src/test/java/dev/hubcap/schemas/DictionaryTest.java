package dev.hubcap.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class DictionaryTest {
  private final MemorySchemaRegistry registry = new MemorySchemaRegistry();
  private final Dictionary dictionary = new Dictionary(registry, "shop");

  @Test
  void anotherReaderGetsNamesInAnyCaseOrScript() {
    TableVersion version =
        new TableVersion(
            new TableName("Läger", "注文 \"x\""),
            List.of(
                new TableVersion.Column("a", "citext", Equality.CASELESS),
                new TableVersion.Column("A", "numeric(5,2)[]")),
            List.of("A", "a"));

    assertThat(new Dictionary(registry, "shop").version(dictionary.register(version)))
        .isEqualTo(version);
  }

  @Test
  void aVersionHasOneIdAndAnyDifferenceMakesAnother() {
    List<TableVersion> versions =
        List.of(
            table("s", "t", "int"),
            table("s", "t", "bigint"),
            table("s", "T", "int"),
            table("S", "t", "int"));
    List<Integer> ids = versions.stream().map(dictionary::register).toList();

    assertThat(ids).doesNotHaveDuplicates();
    assertThat(versions.stream().map(dictionary::register)).containsExactlyElementsOf(ids);
  }

  @Test
  void subjectsStayApartAndNeedNoEscapingInAUrl() {
    List<String> subjects = new ArrayList<>();
    Dictionary watched =
        new Dictionary(
            new SchemaRegistry() {
              @Override
              public int register(String subject, Schema schema) {
                subjects.add(subject);
                return registry.register(subject, schema);
              }

              @Override
              public Schema schema(int id) {
                return registry.schema(id);
              }
            },
            "shop");
    Stream.of(
            table("a.b", "c", "int"),
            table("a", "b.c", "int"),
            table("a", "b-2ec", "int"),
            table("a", "é/?", "int"))
        .forEach(watched::register);

    assertThat(subjects)
        .hasSize(4)
        .doesNotHaveDuplicates()
        .allMatch(subject -> subject.matches("shop\\.table\\.[\\w-]+\\.[\\w-]+"));
  }

  @Test
  void aRegistryThatOverlooksPropertiesIsFoundOut() {
    int first = dictionary.register(table("s", "t", "int"));
    SchemaRegistry careless =
        new SchemaRegistry() {
          @Override
          public int register(String subject, Schema schema) {
            return first;
          }

          @Override
          public Schema schema(int id) {
            return registry.schema(id);
          }
        };

    assertThatThrownBy(() -> new Dictionary(careless, "shop").register(table("s", "t", "text")))
        .hasMessageContaining("custom properties");
  }

  @Test
  void aTableVersionIsOneOnlyUnderItsOwnSubject() {
    int own = dictionary.register(table("s", "t", "int"));
    int foreign = registry.register("shop.table.s.t", Schema.create(Schema.Type.INT));

    assertThat(dictionary.isTableVersion("shop.table.s.t", own)).isTrue();
    assertThat(dictionary.isTableVersion("shop.table.s.copy", own)).isFalse();
    assertThat(dictionary.isTableVersion("shop.table.s.t", foreign)).isFalse();
  }

  @Test
  void aNewerFormatIsRefused() {
    String current = registry.schema(dictionary.register(table("s", "t", "int"))).toString();
    int newer =
        registry.register(
            "any",
            new Schema.Parser().parse(current.replaceFirst("(hubcap.format\":)\\d+", "$1 99")));

    assertThatThrownBy(() -> dictionary.version(newer))
        .isInstanceOf(UnreadableRecordException.class)
        .hasMessageContaining("upgrade Hubcap");
  }

  private static TableVersion table(String schema, String name, String type) {
    return new TableVersion(
        new TableName(schema, name), List.of(new TableVersion.Column("id", type)), List.of());
  }
}
