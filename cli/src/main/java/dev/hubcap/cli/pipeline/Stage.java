package dev.hubcap.cli.pipeline;

import java.util.Locale;

/** The three things that are done for each node. */
public enum Stage {
  /** Reads the node's log. */
  CAPTURE,
  /** Routes what was captured to the other nodes. */
  PROPAGATION,
  /** Writes the other nodes' changes into the node. */
  APPLY;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
