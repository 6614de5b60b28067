package dev.hubcap.cli.config;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses HOST:PORT without asking DNS. */
final class Addresses {
  private static final Pattern FORM =
      Pattern.compile("(\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*\\]|[\\p{L}\\p{N}_.-]+):([0-9]+)");
  private static final Pattern IPV4_LOOPBACK =
      Pattern.compile("127(\\.(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}");

  private Addresses() {}

  static InetSocketAddress unresolved(String text, String example) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException("expected HOST:PORT, as in " + example);
    }
    int port = form.group(2).length() > 5 ? 0 : Integer.parseInt(form.group(2));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("expected a port from 1 to 65535");
    }
    return InetSocketAddress.createUnresolved(form.group(1), port);
  }

  static InetSocketAddress loopback(String text, String example) {
    InetSocketAddress given = unresolved(text, example);
    String host =
        given.getHostString().equalsIgnoreCase("localhost") ? "127.0.0.1" : given.getHostString();
    // Only literals get this far, and the JDK resolves none of them.
    if (host.startsWith("[") || IPV4_LOOPBACK.matcher(host).matches()) {
      InetSocketAddress address = new InetSocketAddress(host, given.getPort());
      if (!address.isUnresolved() && address.getAddress().isLoopbackAddress()) {
        return address;
      }
    }
    throw new IllegalArgumentException(
        "expected a loopback address (127.0.0.1, localhost or [::1]), because this version has no authentication");
  }
}
