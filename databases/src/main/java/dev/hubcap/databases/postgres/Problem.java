package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;

/** Something that keeps a node from being set up, and the statement or step that mends it. */
public record Problem(String node, String what, String mend) {
  NodeException asRefusal() {
    return NodeException.refused("Node %s: %s. %s".formatted(node, what, mend));
  }
}
