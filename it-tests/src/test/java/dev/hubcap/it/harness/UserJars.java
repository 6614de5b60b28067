package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Builds a jar as a user would, against the public API. */
public final class UserJars {
  private UserJars() {}

  /** The source is that of one class in the default package. */
  public static Path of(String className, String source) {
    Path dir = Servers.newDirectory("jar");
    Path jar = dir.resolve(className + ".jar");
    try {
      Path file = Files.writeString(dir.resolve(className + ".java"), source);
      run("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), file.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    run("jar", "cf", jar.toString(), "-C", dir.toString(), className + ".class");
    return jar;
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
