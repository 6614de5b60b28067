package dev.hubcap.router.conflict;

import static dev.hubcap.router.conflict.Samples.ITEMS;
import static dev.hubcap.router.conflict.Samples.conflict;
import static dev.hubcap.router.conflict.Samples.everywhere;
import static dev.hubcap.router.conflict.Samples.resolution;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResolverJarTest {
  @TempDir static Path directory;

  @BeforeAll
  static void buildJar() throws IOException {
    Path source =
        Files.writeString(
            directory.resolve("Own.java"),
            """
            package my;
            import java.util.*;
            public class Own implements dev.hubcap.api.ConflictResolver {
              public Optional<Map<String, String>> resolve(Clash clash) { return Helper.pick(clash); }
              static class Helper {
                static Optional<Map<String, String>> pick(Clash clash) { return clash.existing().row(); }
              }
              public static class Picky extends Own { public Picky(int argument) {} }
              public static class Broken extends Own { public Broken() { throw new Error("no"); } }
            }
            """);
    String classes = directory.resolve("classes").toString();
    String classPath = System.getProperty("java.class.path");
    run("javac", "-proc:none", "-cp", classPath, "-d", classes, source.toString());
    run("jar", "cf", directory.resolve("my.jar").toString(), "-C", classes, ".");
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private static ConfiguredRules load(String className, String jar) {
    return ConfiguredRules.of(
        List.of(
            new Rule.Table(ITEMS, new Policy.Resolver(className, directory.resolve(jar)), false)));
  }

  @Test
  void aResolverFromAJarDecides() {
    assertThat(
            load("my.Own", "my.jar")
                .resolve(conflict("-", "1 X b 0", "1 Y b 0", "s1@3", everywhere("s2@2"))))
        .isEqualTo(resolution("1 Y b 0", "my.Own"));
  }

  @ParameterizedTest
  @CsvSource({
    "my.Own, absent.jar, there is no such file",
    "my.Own, Own.java, cannot be read as a jar",
    "Own, my.jar, the jar has no such class",
    "my.Own$Helper, my.jar, must implement dev.hubcap.api.ConflictResolver",
    "my.Own$Picky, my.jar, a public constructor without parameters",
    "my.Own$Broken, my.jar, it threw java.lang.Error: no",
  })
  void whatCannotBeLoadedIsExplained(String className, String jar, String why) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> load(className, jar))
        .withMessageContainingAll(className, jar, why);
  }
}
