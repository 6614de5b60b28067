package dev.hubcap.cli.config;

/** A wrong deployment file. The message has one problem a line and is safe to print. */
public final class ConfigException extends RuntimeException {
  // No cause is kept: the YAML parser's exceptions quote the file, passwords included.
  ConfigException(String message) {
    super(message);
  }
}
