package dev.hubcap.cli.pipeline;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.RouterState;
import dev.hubcap.schemas.registry.RegistryAccess;
import dev.hubcap.schemas.registry.RegistryUpkeep;
import dev.hubcap.schemas.registry.RestSchemaRegistry;

/** Keeps a deployment to the registry that its records were written with. */
final class RegistryCheck {
  private static final String WAY_OUT = "or see \"Beginning afresh\" in docs/operations.md.";

  private RegistryCheck() {}

  /** For an instance that found its topic empty, and would give the ids in use new meanings. */
  static void ofEmptyOwn(Deployment deployment) {
    Topics topics = new Topics(deployment.name());
    // In this order, since another instance may be starting with its router at this moment.
    if (TopicSetup.hasRecords(deployment, topics.status())
        && !TopicSetup.hasRecords(deployment, topics.schemas())) {
      throw CommandException.failed(
          "The records of %s were written with another registry, or the topic %s was lost. Put registry.url or the topic back, %s"
              .formatted(deployment.name(), topics.schemas(), WAY_OUT));
    }
  }

  static void ofExternal(Deployment deployment, RegistryAccess external) {
    Topics topics = new Topics(deployment.name());
    if (TopicSetup.hasRecords(deployment, topics.schemas())
        && TopicSetup.hasRecords(deployment, topics.status())
        && !new RegistryUpkeep(external).isHubcaps()) {
      throw CommandException.failed(
          "The records of %s were written with Hubcap's own registry, whose ids %s does not have. Remove registry.url, %s"
              .formatted(deployment.name(), external, WAY_OUT));
    }
    // The router's first request, so that a wrong address or password ends the start.
    new RestSchemaRegistry(external)
        .register(topics.status() + "-value", RouterState.FORMAT.schema());
  }
}
