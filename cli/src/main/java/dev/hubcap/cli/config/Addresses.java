package dev.hubcap.cli.config;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses HOST:PORT without asking DNS. */
public final class Addresses {
  private static final Pattern FORM =
      Pattern.compile("(\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*\\]|[\\p{L}\\p{N}_.-]+):([0-9]+)");
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");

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
    InetSocketAddress address = listener(text, example);
    if (!isLoopback(address)) {
      throw new IllegalArgumentException(
          "expected a loopback address (127.0.0.1, localhost or [::1]), because this version has no authentication");
    }
    return new InetSocketAddress(address.getAddress().getHostAddress(), address.getPort());
  }

  /** Resolved if it is localhost or a literal, for which the JDK asks nobody. */
  public static InetSocketAddress listener(String text, String example) {
    InetSocketAddress given = unresolved(text, example);
    String host = given.getHostString();
    if (host.equalsIgnoreCase("localhost")) {
      return new InetSocketAddress(localhost(), given.getPort());
    }
    return host.startsWith("[") || IPV4.matcher(host).matches()
        ? new InetSocketAddress(host, given.getPort())
        : given;
  }

  /** An address to connect to. */
  public static InetSocketAddress reachable(String text, String example) {
    InetSocketAddress address = listener(text, example);
    if (isWildcard(address)) {
      throw new IllegalArgumentException("expected a host that others can reach, as in " + example);
    }
    return address;
  }

  public static boolean isLoopback(InetSocketAddress address) {
    return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
  }

  public static boolean isWildcard(InetSocketAddress address) {
    return !address.isUnresolved() && address.getAddress().isAnyLocalAddress();
  }

  /** It keeps its name, which a certificate may have. */
  private static InetAddress localhost() {
    try {
      return InetAddress.getByAddress("localhost", new byte[] {127, 0, 0, 1});
    } catch (UnknownHostException e) {
      throw new AssertionError("Four bytes are an address.", e);
    }
  }
}
