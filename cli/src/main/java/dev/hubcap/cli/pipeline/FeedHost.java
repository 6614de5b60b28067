package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.Optional;

/** Hosts a deployment's feeds. */
final class FeedHost {
  private FeedHost() {}

  /** Starts nothing unless the file has feeds. */
  static Optional<AutoCloseable> start(Deployment deployment, SchemaRegistry registry) {
    if (deployment.feeds().isSet()) {
      throw CommandException.wrongUsage("This version cannot publish feeds; remove the key.");
    }
    return Optional.empty();
  }
}
