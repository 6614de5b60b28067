package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Takes Hubcap out of one node's database. It may be repeated, also after a kill. */
public final class NodeRemoval implements AutoCloseable {
  /** Does the same by hand, for Hubcap's user or a superuser. */
  public static final String SQL = "SELECT hubcap.uninstall();";

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Session session;
  private final Optional<NodeRecord> record;

  private NodeRemoval(Session session, String deployment) {
    this.session = session;
    this.record = NodeRecord.read(session);
    record.ifPresent(found -> found.requireOwn(session, deployment));
  }

  public static NodeRemoval open(NodeAddress address, String deployment) {
    Session session = Session.open(address, "remove");
    try {
      return new NodeRemoval(session, deployment);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  public boolean isInstalled() {
    return NodeRecord.isInstalled(session);
  }

  /** Whether its first copy never ended, so that it has had nothing to send. */
  public boolean isNewcomer() {
    return record.filter(found -> !found.ready()).isPresent();
  }

  /** Whether its log can hold changes for the others, and still be read. */
  public boolean canSend() {
    return record
        .filter(NodeRecord::ready)
        .flatMap(found -> NodeMonitor.slot(session, found.slot()))
        .filter(slot -> !slot.lost())
        .isPresent();
  }

  /** The user's objects that would go with the schema. */
  public List<String> dependents() {
    return isInstalled() ? session.texts("SELECT hubcap.dependents() ORDER BY 1") : List.of();
  }

  /** Keeps init away until this is closed. False if one is at work. */
  public boolean claim() {
    return NodeSetup.claim(session);
  }

  /** The node's connectors must be gone. One table at a time, so that no writer waits long. */
  public void uninstall() {
    if (!isInstalled()) {
      return;
    }
    new Catalog(session)
        .replicatedTables()
        .forEach(
            (table, oid) ->
                ShortLocks.run(
                    session,
                    "table " + table,
                    () -> session.update("SELECT hubcap.restore_table(?::oid)", oid)));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        ShortLocks.run(session, "the schema hubcap", () -> session.execute(SQL));
        return;
      } catch (NodeException e) {
        if (!SqlStates.isInUse(e) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        session.execute(
            "SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user"
                + " AND (application_name IN ('hubcap apply', 'hubcap copy') OR pid IN (SELECT active_pid FROM pg_replication_slots JOIN hubcap.node ON slot = slot_name));"
                + " SELECT pg_sleep(0.1)");
      }
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
