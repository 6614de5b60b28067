package dev.hubcap.cli.config;

import java.util.regex.Pattern;

/** Names go into topic names and, two together, into a slot name of at most 63 bytes. */
final class Names {
  private static final Pattern FORM = Pattern.compile("[a-z0-9][a-z0-9_-]{0,29}");
  static final String RULE =
      "expected a name of at most 30 lower-case letters, digits, _ and -, starting with a letter or digit";

  private Names() {}

  static boolean isValid(String name) {
    return FORM.matcher(name).matches();
  }

  static String parse(String name) {
    if (!isValid(name)) {
      throw new IllegalArgumentException(RULE);
    }
    return name;
  }
}
