package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest {
  private SampleFile file;

  @BeforeEach
  void createFile(@TempDir Path directory) {
    file = new SampleFile(directory);
  }

  private static String withPassword(String yaml) {
    return SampleFile.OPEN_NODE + "    password: " + yaml + "\n";
  }

  private static String password(Deployment deployment) {
    return deployment.node("s2").orElseThrow().password().reveal();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      no | no
      0123 | 0123
      1e3 | 1e3
      2024-01-01 | 2024-01-01
      "null" | null
      a$$b$c | a$$b$c
      <${HOST}${EMPTY}> | <db9>
      $${HOST} | ${HOST}
      ${PW} | a$1\\${HOST}
      """)
  void valueIsItsTextWithVariablesExpandedOnce(String yaml, String value) {
    assertThat(password(file.read(withPassword(yaml)))).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      `#abc` | has no value; give one, in quotes if it is null or ~ or starts with # or &
      &abc | has no value; give one, in quotes if it is null or ~ or starts with # or &
      null | has no value; give one, in quotes if it is null or ~ or starts with # or &
      [abc] | expected one value, not a list; put text that has [ ] { } or a colon in quotes
      “abc” | the value has curly quotes around it or an invisible character at one end; retype it, or put it in straight quotes
      ${PW:-x} | expected ${NAME}, with letters, digits and _ only; write $${ for a literal ${
      ${LINE} | the value has a line break or control character; remove it, or use single quotes if a backslash is meant
      """)
  void doubtfulValueIsRefused(String yaml, String message) {
    assertThat(file.problems(withPassword(yaml))).isEqualTo("8: nodes.s2.password: " + message);
  }

  @Test
  void itemIndentedTooFarIsNotJoinedToTheOneAbove() {
    assertThat(file.problems(SampleFile.MINIMAL + "replicate:\n  exclude:\n  - a.b\n    - c.d\n"))
        .isEqualTo(
            "7: replicate.exclude[0]: the value runs on into the next line; check the indentation, or put it in quotes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void windowsFilesWork(String charset) {
    // Long enough for a surrogate pair to straddle the parser's buffer.
    String value = "é" + "😀x".repeat(2000);
    String text = "\uFEFF" + withPassword(value).replace("\n", "\r\n");
    assertThat(password(file.read(text.getBytes(Charset.forName(charset))))).isEqualTo(value);
  }

  @Test
  void otherEncodingsAreNotGuessed() {
    assertThat(file.problems(withPassword("café").getBytes(StandardCharsets.ISO_8859_1)))
        .isEqualTo("8: not valid UTF-8; save the file as UTF-8");
    assertThat(file.problems(SampleFile.MINIMAL.getBytes(StandardCharsets.UTF_16LE)))
        .isEqualTo(
            "1: not text in UTF-8, or in UTF-16 with a byte-order mark; save the file as UTF-8");
    assertThat(file.problems(withPassword("a\007")))
        .isEqualTo("8: this line has a control character; remove it");
  }

  @Test
  void ownKeysBeatMergedOnesAndEarlierMergesBeatLaterOnes() {
    Deployment deployment =
        file.read(
            """
        name: shop
        nodes:
          z: &z { url: "jdbc:postgresql://z/d", user: z, password: pz, hub: true }
          b: &b { hub: false, <<: *z, url: "jdbc:postgresql://b/d", user: b }
          a: { <<: [*b, *z], url: "jdbc:postgresql://a/d" }
        """);
    assertThat(deployment.nodes())
        .containsExactly(
            new NodeSettings(
                "z", "jdbc:postgresql://z/d", "z", new Secret("pz"), true, false, null),
            new NodeSettings(
                "b", "jdbc:postgresql://b/d", "b", new Secret("pz"), false, false, null),
            new NodeSettings(
                "a", "jdbc:postgresql://a/d", "b", new Secret("pz"), false, false, null));
  }

  @Test
  void manySpokesShareOneAnchor() {
    StringBuilder text = new StringBuilder(SampleFile.MINIMAL.replace("s1:", "s1: &spoke"));
    for (int i = 2; i <= 200; i++) {
      text.append("  s%d: { <<: *spoke, url: 'jdbc:postgresql://db%d/shop' }\n".formatted(i, i));
    }
    assertThat(file.read(text.toString()).spokes())
        .hasSize(200)
        .allMatch(spoke -> spoke.user().equals("u"));
  }

  @Test
  void aliasesAndNestingAreBounded() {
    StringBuilder bomb = new StringBuilder("[&a0 [x]");
    for (int i = 1; i < 40; i++) {
      bomb.append(", &a%d [*a%d, *a%d]".formatted(i, i - 1, i - 1));
    }
    String message = "1: aliases repeat this part too often, or without end; use fewer aliases";
    assertThat(file.problems(bomb + "]")).isEqualTo(message);
    assertThat(file.problems("nodes: &a { <<: *a }")).isEqualTo(message);
    assertThat(file.problems("[".repeat(5000))).isEqualTo("1: nested more than 50 levels deep");
  }

  @Test
  void fileHoldsOneDocument() {
    assertThat(file.read("---\n" + SampleFile.MINIMAL + "---\n").name()).isEqualTo("shop");
    assertThat(file.problems(SampleFile.MINIMAL + "---\nname: b"))
        .isEqualTo(
            "6: a second YAML document starts here; a file describes one deployment, so remove the ---");
    assertThat(file.problems(""))
        .isEqualTo("1: the file is empty; it needs at least name and nodes");
    assertThat(file.problems("# later\n"))
        .isEqualTo("1: the file is empty; it needs at least name and nodes");
    assertThat(file.problems("- a"))
        .isEqualTo("1: expected keys and values, as in name: shop, not a list");
  }

  @Test
  void unreadableFilesAreExplained() {
    assertThat(assertThrows(ConfigException.class, () -> ConfigFile.read(file.path(), Map.of())))
        .hasMessage(file.path() + ": no such file; create it, or name another with -c FILE");
    assertThat(
            assertThrows(ConfigException.class, () -> ConfigFile.read(file.directory(), Map.of())))
        .hasMessage(file.directory() + ": this is a directory; name the YAML file itself");
    assertThat(file.problems(new byte[(1 << 20) + 1]))
        .isEqualTo(" larger than 1 MiB, which is too large for a deployment file");
  }

  @Test
  void tracesOfPastingAreNamed() {
    assertThat(file.problems("```yaml\n" + SampleFile.MINIMAL + "```"))
        .isEqualTo("1: not valid YAML at column 1: remove this Markdown code fence");
    assertThat(file.problems(SampleFile.MINIMAL.replace("name: ", "name:\u00A0")))
        .isEqualTo("1: not valid YAML: replace this line's no-break space with a plain space");
  }

  @Test
  void tabsAreNamed() {
    assertThat(file.problems("nodes:\n\thub: x"))
        .isEqualTo("2: not valid YAML at column 1: use spaces in place of tabs");
    assertThat(file.problems(SampleFile.OPEN_NODE + "\thub: true"))
        .isEqualTo("8: not valid YAML at column 1: use spaces in place of tabs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a: { b: ${X} } | 10: inside { } or [ ], put a value with a variable in quotes, as in "${NAME}"
      a: "b | 4: this quote is never closed
      a:b | 1: expected key: value, with a space after the colon
      a: "\\q" | 6: a backslash in double quotes starts an escape; use single quotes
      a: [*.*] | 6: * starts an alias and needs an earlier &anchor; put a value that starts with * in quotes
      a: b: c | 5: unexpected colon; check the indentation and the space after the colon in the line above, or put the value in quotes
      a: { b: "c" d } | 13: expected a comma or the end of the { } from line 5; put values with punctuation in quotes
      a: @b | 4: check the indentation, and put values with punctuation in quotes
      """)
  void syntaxErrorIsExplained(String line, String message) {
    assertThat(file.problems(SampleFile.MINIMAL + line + "\n"))
        .isEqualTo("5: not valid YAML at column " + message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"!abc", "!vault abc", "!!binary YQ==", "!!java.io.File abc"})
  void tagsAreRefused(String yaml) {
    assertThat(file.problems(withPassword(yaml)))
        .isEqualTo("8: YAML tags are not supported; put a value that starts with ! in quotes");
  }
}
