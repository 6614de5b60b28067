package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Rules;
import dev.hubcap.router.conflict.Policy;
import dev.hubcap.router.conflict.Rule;
import dev.hubcap.router.conflict.TableGlob;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConflictsTest {
  private static final String CONFLICTS = SampleFile.MINIMAL + "conflicts:\n";

  private SampleFile file;

  @BeforeEach
  void createFile(@TempDir Path directory) {
    file = new SampleFile(directory);
  }

  @Test
  void everyKindOfRuleIsRead() {
    TableGlob a = new TableGlob("p.a");
    Path jar = file.directory().resolve("lib/my.jar");
    assertThat(
            file.read(
                    CONFLICTS
                        + """
                        - { table: p.a, additive: [n, m], resolve: hub }
                        - { table: p.a, columns: [x, y] }
                        - { table: p.a, columns: [top], resolve: maximum }
                        - { table: p.b, resolve: minimum, by: price, whole-row: true }
                        - { table: p.c, resolve: priority, nodes: [s1, hub] }
                        - { table: p.d, resolver: my.Own$Inner, jar: lib/my.jar }
                        - { table: p.*, resolve: earliest }
                        """)
                .conflicts())
        .containsExactly(
            new Rule.Additive(a, List.of("n", "m")),
            new Rule.Table(a, new Policy.Hub(), false),
            new Rule.Group(a, List.of("x", "y"), new Policy.Latest()),
            new Rule.Group(a, List.of("top"), new Policy.Extreme("top", true)),
            new Rule.Table(new TableGlob("p.b"), new Policy.Extreme("price", false), true),
            new Rule.Table(new TableGlob("p.c"), new Policy.Priority(List.of("s1", "hub")), false),
            new Rule.Table(new TableGlob("p.d"), new Policy.Resolver("my.Own$Inner", jar), false),
            new Rule.Table(new TableGlob("p.*"), new Policy.Earliest(), false));
    assertThat(file.read(CONFLICTS).conflicts()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          resolve: hub | .table: missing; expected schema.table, as in public.prices or public.*
          table: a, resolve: hub | .table: expected schema.table, as in public.orders or public.*
          table: p.a | : says nothing about the table; add one of additive, columns, resolve, resolver, whole-row
          table: p.a, aditive: [n] | .aditive: unknown key; did you mean additive?
          table: p.a, additive: n | .additive: expected a list, as in [balance]
          table: p.a, additive: [] | .additive: expected at least one column
          table: p.a, additive: [n], columns: [n] | .columns[0]: column n of p.a already has a rule on line 6; keep one
          table: p.a, resolve: max | .resolve: unknown rule; did you mean maximum?
          table: p.a, resolve: maximum | .by: missing; expected the column to compare, as in by: version
          table: p.a, columns: [x, y], resolve: minimum | .by: missing; expected the column to compare, as in by: version
          table: p.a, resolve: hub, by: n | .by: goes only with resolve: maximum or minimum
          table: p.a, resolve: hub, nodes: [s1] | .nodes: goes only with resolve: priority
          table: p.a, resolve: priority, nodes: [] | .nodes: expected at least one node
          table: p.a, resolve: priority, nodes: [hbu] | .nodes[0]: no such node; did you mean hub?
          table: p.a, resolve: priority, nodes: [s1, s1] | .nodes[1]: node s1 is already in the list; keep one
          table: p.a, columns: [x], whole-row: true | .whole-row: is for a table, not for columns; give it its own entry
          table: p.a, columns: [x], resolver: A, jar: a | .resolver: is for a table, not for columns; give it its own entry
          table: p.a, resolver: A | .jar: missing; expected the file that holds the class, as in jar: ./resolvers.jar
          table: p.a, resolver: A.class, jar: a | .resolver: expected a Java class, as in com.example.StockResolver
          table: p.a, resolver: A, jar: a, resolve: hub | .resolve: does not go with resolver; keep one
          table: p.a, resolve: hub, jar: a | .jar: needs resolver, the name of a class in it
          """)
  void aWrongEntryIsExplainedOnce(String entry, String problem) {
    assertThat(file.problems(CONFLICTS + "- { " + entry + " }"))
        .isEqualTo("6: conflicts[0]" + problem);
  }

  @Test
  void aTableHasOneRule() {
    assertThat(
            file.problems(
                CONFLICTS + "- { table: p.a, resolve: hub }\n- { table: p.a, whole-row: true }"))
        .isEqualTo("7: conflicts[1]: p.a already has a rule on line 6; keep one");
  }

  @Test
  void aMissingJarIsWrongUsage() {
    Deployment deployment = file.read(CONFLICTS + "- { table: p.a, resolver: A, jar: no.jar }");
    CommandException refusal = assertThrows(CommandException.class, () -> Rules.of(deployment));
    assertThat(refusal.exitStatus()).isEqualTo(CommandException.WRONG_USAGE);
    assertThat(refusal).hasMessageContaining("no.jar: there is no such file");
  }

  @Test
  void aNodesOnErrorGoesBeforeTheFiles() {
    assertThat(file.read(SampleFile.OPEN_NODE + "    on-error: stop\n").nodes())
        .extracting(NodeSettings::stopsOnError)
        .containsExactly(false, false, true);
    assertThat(file.read(SampleFile.OPEN_NODE + "    on-error: park\non-error: stop\n").nodes())
        .extracting(NodeSettings::stopsOnError)
        .containsExactly(true, true, false);
    assertThat(file.problems(SampleFile.MINIMAL + "on-error: skip"))
        .isEqualTo("5: on-error: expected park or stop");
  }
}
