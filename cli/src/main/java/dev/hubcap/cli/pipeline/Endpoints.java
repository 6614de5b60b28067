package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.databases.NodeAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;

/** Where a deployment's parts are, by its file. */
public final class Endpoints {
  private Endpoints() {}

  public static NodeAddress of(NodeSettings node) {
    return new NodeAddress(node.name(), node.url(), node.user(), node.password().reveal());
  }

  public static URI http(Deployment deployment) {
    return URI.create("http://" + hostAndPort(deployment.http()));
  }

  public static Map<String, String> kafka(Deployment deployment) {
    InetSocketAddress embedded = deployment.kafka().embedded();
    return embedded == null
        ? deployment.kafka().client()
        : Map.of("bootstrap.servers", hostAndPort(embedded));
  }

  private static String hostAndPort(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}
