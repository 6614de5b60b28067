package dev.hubcap.cli.embedded;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Makes passwords and tokens. */
final class Secrets {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Secrets() {}

  /** 128 random bits in hex, which needs no quoting in a URL, a shell or a header. */
  static String random() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
