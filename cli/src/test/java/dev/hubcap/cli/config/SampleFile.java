package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A deployment file in a test's directory. */
record SampleFile(Path directory) {
  /** Four lines, so that what a test appends starts on line 5. */
  static final String MINIMAL =
      """
      name: shop
      nodes:
        hub: { url: "jdbc:postgresql://db0/shop", user: u, hub: true }
        s1: { url: "jdbc:postgresql://db1/shop", user: u }
      """;

  /** Ends inside a node, so that a test can append its keys from line 8 on. */
  static final String OPEN_NODE =
      MINIMAL + "  s2:\n    url: jdbc:postgresql://db2/shop\n    user: u\n";

  private static final Map<String, String> ENVIRONMENT =
      Map.of("PW", "a$1\\${HOST}", "HOST", "db9", "EMPTY", "", "LINE", "pw\n");

  Path path() {
    return directory.resolve("hubcap.yaml");
  }

  Deployment read(String text) {
    return read(text.getBytes(StandardCharsets.UTF_8));
  }

  Deployment read(byte[] bytes) {
    try {
      return ConfigFile.read(Files.write(path(), bytes), ENVIRONMENT);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  /** The message, without the file's name that starts each line. */
  String problems(String text) {
    return problems(text.getBytes(StandardCharsets.UTF_8));
  }

  String problems(byte[] bytes) {
    String message = assertThrows(ConfigException.class, () -> read(bytes)).getMessage();
    assertThat(message.lines()).isNotEmpty().allMatch(line -> line.startsWith(path() + ":"));
    return message.replace(path() + ":", "");
  }
}
