package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.router.conflict.ConfiguredRules;
import dev.hubcap.router.conflict.ConflictRules;

/** A deployment's conflict rules, with its resolvers loaded. */
public final class Rules {
  private Rules() {}

  public static ConflictRules of(Deployment deployment) {
    try {
      return ConfiguredRules.of(deployment.conflicts());
    } catch (IllegalArgumentException e) {
      throw CommandException.wrongUsage(deployment.file() + ": conflicts: " + e.getMessage());
    }
  }
}
