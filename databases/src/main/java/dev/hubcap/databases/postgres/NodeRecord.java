package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a database remembers of its part in a deployment: its row of {@code hubcap.node}.
 *
 * @param tag null on the hub
 * @param startPosition where capture began; null until the slot exists
 * @param joined whether the router knows the node
 * @param ready whether it holds the hub's tables
 */
public record NodeRecord(
    String deployment,
    String name,
    @Nullable Tag tag,
    String user,
    TablePatterns patterns,
    @Nullable Long startPosition,
    boolean joined,
    boolean ready) {

  /** The version of the tables in the schema {@code hubcap}. */
  static final int FORMAT = 1;

  /** The name of the node's slot, publication and replication origin. */
  public static String slotName(String deployment, String node) {
    return (deployment + "_" + node).replace('-', '_');
  }

  String slot() {
    return slotName(deployment, name);
  }

  static boolean isInstalled(Session session) {
    return session.holds(Catalog.OID_BY_NAME + " IS NOT NULL", "hubcap", "table_version");
  }

  static Optional<NodeRecord> read(Session session) {
    if (!isInstalled(session)) {
      return Optional.empty();
    }
    return session.first(
        "SELECT * FROM hubcap.node",
        row -> {
          if (row.getInt("format") > FORMAT) {
            throw NodeException.refused(
                "Node %s was set up by a newer release of Hubcap. Upgrade this one."
                    .formatted(session.node()));
          }
          Integer bit = row.getObject("tag_bit", Integer.class);
          return new NodeRecord(
              row.getString("deployment"),
              row.getString("name"),
              bit == null ? null : Tag.ofBit(bit),
              row.getString("replication_user"),
              new TablePatterns(
                  Session.strings(row, "include_tables"), Session.strings(row, "exclude_tables")),
              row.getObject("start_position", Long.class),
              row.getBoolean("joined"),
              row.getBoolean("ready"));
        });
  }

  /** Guards against a URL that has come to point at another node's database. */
  static NodeRecord requireReady(Session session, String deployment) {
    NodeRecord record =
        read(session)
            .filter(NodeRecord::ready)
            .orElseThrow(
                () ->
                    NodeException.refused(
                        "Node %s is not set up, or its copy has not ended. Run hubcap init."
                            .formatted(session.node())));
    record.requireOwn(session, deployment);
    return record;
  }

  void requireOwn(Session session, String wanted) {
    if (!deployment.equals(wanted) || !name.equals(session.node())) {
      throw NodeException.refused(
          "The database given for node %s is node %s of deployment %s. Correct its url."
              .formatted(session.node(), name, deployment));
    }
  }
}
