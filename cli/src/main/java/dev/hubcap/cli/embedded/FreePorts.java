package dev.hubcap.cli.embedded;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds loopback ports to listen on. */
public final class FreePorts {
  static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral ranges of Linux and macOS, so that no outgoing connection takes a port
  // between its choice and its use, or while its server restarts.
  private static final int FIRST = 20_000;
  private static final int COUNT = 12_000;

  // Both random, so that two processes do not walk the same ports. A prime stride that does not
  // divide COUNT visits each port once.
  private static final int START = ThreadLocalRandom.current().nextInt(COUNT);
  private static final int STRIDE =
      new int[] {7, 11, 13, 17, 19, 23, 29, 31}[ThreadLocalRandom.current().nextInt(8)];

  private static int tried;

  private FreePorts() {}

  /** A port that is free now and that this JVM has not been given before. */
  public static synchronized int next() {
    while (tried < COUNT) {
      int port = FIRST + (START + STRIDE * tried++) % COUNT;
      if (isFree(port)) {
        return port;
      }
    }
    throw new StartupException(
        "No port from %d to %d is free on %s.".formatted(FIRST, FIRST + COUNT - 1, LOOPBACK));
  }

  /** Binds {@code address} as a server would, and lets it go again. */
  static void probe(InetSocketAddress address) throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.setReuseAddress(true);
      socket.bind(address);
    }
  }

  @SuppressWarnings("AddressSelection") // A literal has only one address.
  private static boolean isFree(int port) {
    try {
      probe(new InetSocketAddress(LOOPBACK, port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
