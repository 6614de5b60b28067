package dev.hubcap.cli.rules;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.router.rules.SpokeRules;
import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableView;
import dev.hubcap.schemas.Tag;
import java.util.List;
import java.util.Optional;

/** What the file's rules make of the hub's tables for one node. */
public final class NodeRules {
  private final SpokeRules rules;
  private final boolean isHub;

  private NodeRules(SpokeRules rules, boolean isHub) {
    this.rules = rules;
    this.isHub = isHub;
  }

  public static NodeRules of(Deployment deployment, NodeSettings node) {
    return of(deployment, node.name());
  }

  public static NodeRules of(Deployment deployment, String node) {
    return new NodeRules(
        new SpokeRules(deployment.rules(), node), deployment.hub().name().equals(node));
  }

  /**
   * Empty if no rule bears on the table. Several threads may use a view.
   *
   * @throws dev.hubcap.schemas.RuleException if a rule does not fit the table
   */
  public Optional<TableView> view(TableVersion hubVersion) {
    return isHub || !rules.covers(hubVersion)
        ? Optional.empty()
        : Optional.of(rules.received(hubVersion));
  }

  public List<TableReshape> reshapes() {
    return isHub ? List.of() : rules.reshapes();
  }

  public List<Tag> sentTags() {
    return rules.sentTags();
  }
}
