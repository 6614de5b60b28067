package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.router.rules.FlowRule;
import dev.hubcap.router.rules.RuleBook;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowRulesTest {
  @TempDir Path directory;

  private Deployment read(String keys) {
    return new SampleFile(directory).read(SampleFile.OPEN_NODE + keys);
  }

  @Test
  void aNodeAddsToItsGroup() {
    RuleBook book =
        read("""
                group: stores
                vars: { store: 2, zip: 007, code: "12", rate: 0.5, open: true, near: [1, 3] }
                receive: [{ table: public.staff, drop-columns: [salary] }]
            groups:
              stores:
                vars: { store: 0, region: eu }
                receive: [{ table: public.sales, where: "store_id == node.store" }]
            """)
            .rules();
    RuleBook.Entry s2 = book.nodes().get("s2");

    assertThat(book.nodes()).containsOnlyKeys("s2");
    assertThat(s2.vars())
        .isEqualTo(
            Map.of(
                "store",
                2L,
                "region",
                "eu",
                "zip",
                "007",
                "code",
                "12",
                "rate",
                0.5,
                "open",
                true,
                "near",
                List.of(1L, 3L)));
    assertThat(s2.receive())
        .extracting(FlowRule::place)
        .containsExactly("groups.stores.receive[0]", "nodes.s2.receive[0]");
    assertThat(RuleBook.parse(book.toJson())).isEqualTo(book);
  }

  @Test
  void aRenameOnTheWayOutIsTheReverseOfOneOnTheWayIn() {
    FlowRule out =
        read("    send: [{ table: local.people, rename-schema: public, rename-table: staff, rename-columns: { n: name } }]")
            .rules()
            .nodes()
            .get("s2")
            .receive()
            .get(0);

    assertThat(out.table()).isEqualTo("public.staff");
    assertThat(out.renames())
        .isEqualTo(new FlowRule.Renames("local", "people", Map.of("name", "n")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      group: stores # group: no such group; the file has none
      vars: { a-b: 1 } # expected NAME: value, with a name of letters, digits and _
      receive: { table: a.b } # receive: expected a list
      receive: [a.b] # receive[0]: expected a rule
      receive: [{ table: a.b }] # says nothing to do
      receive: [{ where: "true" }] # receive[0].table: missing
      receive: [{ table: a.b, were: "true" }] # did you mean where?
      receive: [{ table: a.b, where: "region = 'eu'" }] # where: not a CEL expression, at character 8
      receive: [{ table: a.b, skip: [deletes] }] # no such operation; did you mean delete?
      receive: [{ table: a.b, skip: [] }] # skip: expected at least one
      receive: [{ table: a.b, skip: [delete], when: "true" }] # when goes only with what a node sends
      receive: [{ table: a.b, where: "true", when: "true" }] # did you mean where?
      receive: [{ table: a.*, rename-table: c }] # needs the name of one table
      receive: [{ table: a.b, rename-table: c.d }] # rename-schema gives the schema
      receive: [{ table: a.b, mask: { c: } }] # expected column: value
      receive: [{ table: a.b, add-columns: { c: { type: "int); DROP", value: "1" } } }] # type: expected text, varchar(n)
      receive: [{ table: a.b, transformer: a.B, columns: [c] }] # jar: missing
      receive: [{ event: a, skip: [delete] }] # expected [all]
      receive: [{ tag: "80" }] # says nothing to do
      send: [{ tag: "8" }] # expected 1 to 2000 bytes in hex
      send: [{ tag: "80", where: "true" }] # does not go with tag
      send: [{ table: a.b, rename-table: c, skip: [delete] }] # stands in a rule of its own
      """)
  void aWrongRuleIsRefusedWithItsLine(String keys, String message) {
    assertThat(new SampleFile(directory).problems(SampleFile.OPEN_NODE + "    " + keys))
        .startsWith("8: nodes.s2.")
        .contains(message)
        .hasLineCount(1);
  }
}
