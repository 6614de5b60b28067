package dev.hubcap.cli.embedded;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.AppenderComponentBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.jul.Log4jBridgeHandler;
import org.apache.logging.slf4j.Log4jLoggerFactory;
import org.apache.logging.slf4j.Log4jMarkerFactory;

/** Switches logging on. Until then nothing is logged anywhere. */
public final class Logs {
  private static final String LEVEL_VARIABLE = "HUBCAP_LOG_LEVEL";

  private Logs() {}

  /**
   * Logs to {@code logs/hubcap.log} under {@code dataDir}, in at most five files of 10 MB, and
   * repeats Hubcap's own warnings and errors on standard error, one line each.
   *
   * <p>Hubcap logs from INFO and libraries from WARN, unless HUBCAP_LOG_LEVEL names a level for
   * both. Libraries never go below INFO, where they print passwords, tokens and rows.
   */
  public static synchronized void toFile(Path dataDir) {
    String chosen = System.getenv().getOrDefault(LEVEL_VARIABLE, "").strip();
    Level own = chosen.isEmpty() ? Level.INFO : parse(chosen);
    Level libraries = chosen.isEmpty() ? Level.WARN : quieter(own, Level.INFO);

    ConfigurationBuilder<?> config = ConfigurationBuilderFactory.newConfigurationBuilder();
    config.setStatusLevel(Level.OFF);
    config.setShutdownHook("disable");
    config.add(rollingFile(config, writableLog(dataDir)));
    config.add(standardError(config));
    config.add(config.newRootLogger(libraries).add(config.newAppenderRef("file")));
    config.add(
        config
            .newLogger("dev.hubcap", own)
            .add(config.newAppenderRef("stderr").addAttribute("level", Level.WARN)));
    Configurator.reconfigure(config.build());
    DeferredLogging.connect(new Log4jLoggerFactory(new Log4jMarkerFactory()));

    // Jersey and pgjdbc log through java.util.logging.
    java.util.logging.LogManager.getLogManager().reset();
    Log4jBridgeHandler.install(true, null, false);
  }

  private static Level parse(String name) {
    Level level = Level.toLevel(name, null);
    if (level == null) {
      throw new StartupException(
          "%s is '%s'. Expected error, warn, info, debug or trace."
              .formatted(LEVEL_VARIABLE, name));
    }
    return level;
  }

  private static Level quieter(Level one, Level other) {
    return one.isMoreSpecificThan(other) ? one : other;
  }

  /** Log4j would pass over a file that it cannot open without a word. */
  private static Path writableLog(Path dataDir) {
    Path dir = dataDir.toAbsolutePath().resolve("logs");
    try {
      Files.createDirectories(dir);
      return Files.write(dir.resolve("hubcap.log"), new byte[0], CREATE, APPEND);
    } catch (IOException e) {
      throw StartupException.because("Cannot write the log in " + dir, e);
    }
  }

  private static AppenderComponentBuilder rollingFile(ConfigurationBuilder<?> config, Path file) {
    return config
        .newAppender("file", "RollingFile")
        .addAttribute("fileName", file.toString())
        .addAttribute("filePattern", file.toString().replace("%", "%%") + ".%i")
        .add(
            config
                .newLayout("PatternLayout")
                .addAttribute("charset", "UTF-8")
                .addAttribute("pattern", "%d{ISO8601_OFFSET_DATE_TIME_HHCMM} %-5p [%t] %c{1} %m%n"))
        .addComponent(
            config.newComponent("SizeBasedTriggeringPolicy").addAttribute("size", "10 MB"))
        .addComponent(
            config
                .newComponent("DefaultRolloverStrategy")
                .addAttribute("max", 4)
                .addAttribute("fileIndex", "min"));
  }

  private static AppenderComponentBuilder standardError(ConfigurationBuilder<?> config) {
    return config
        .newAppender("stderr", "Console")
        .addAttribute("target", "SYSTEM_ERR")
        .add(
            config
                .newLayout("PatternLayout")
                .addAttribute("charset", "UTF-8")
                .addAttribute("alwaysWriteExceptions", false)
                .addAttribute("pattern", "%d{HH:mm:ss} %p %replace{%m}{\\s*\\R\\s*}{ }%n"));
  }
}
