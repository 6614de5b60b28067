package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code init}'s session on one node. Every step may be repeated, also after a kill. */
public final class NodeSetup implements AutoCloseable {
  private static final int OLDEST_VERSION = 14;
  private static final long INIT_LOCK = 0x6875_6263_6170L; // "hubcap"
  private static final Duration LOCK_PATIENCE = Duration.ofMinutes(2);

  private final NodeAddress address;
  private final String deployment;
  private final TablePatterns patterns;
  private final Session session;
  private final Catalog catalog;

  private NodeSetup(
      NodeAddress address, String deployment, TablePatterns patterns, Session session) {
    this.address = address;
    this.deployment = deployment;
    this.patterns = patterns;
    this.session = session;
    this.catalog = new Catalog(session);
  }

  public static NodeSetup open(NodeAddress address, String deployment, TablePatterns patterns) {
    Session session = Session.openUnpinned(address, "init");
    try {
      long major = session.number("SELECT current_setting('server_version_num')::int / 10000");
      if (major < OLDEST_VERSION) {
        throw NodeException.refused(
            "Node %s runs PostgreSQL %d, and Hubcap needs %d or later."
                .formatted(address.node(), major, OLDEST_VERSION));
      }
      session.pinSettings();
      return new NodeSetup(address, deployment, patterns, session);
    } catch (NodeException e) {
      session.close();
      throw e;
    }
  }

  public String node() {
    return address.node();
  }

  public String slotName() {
    return NodeRecord.slotName(deployment, node());
  }

  /** The same for nodes on one server, whatever address reaches it. */
  public String serverIdentity() {
    return session
        .texts("SELECT concat(pg_postmaster_start_time(), ' ', current_setting('port'))")
        .get(0);
  }

  public String databaseIdentity() {
    return serverIdentity() + " " + session.texts("SELECT current_database()").get(0);
  }

  /** Keeps other inits away while this session lasts. Waits a little for one that was killed. */
  public boolean claim() {
    try {
      session.execute("SET LOCAL lock_timeout = '5s'; SELECT pg_advisory_lock(" + INIT_LOCK + ")");
      return true;
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.CONTENDED) {
        throw e;
      }
      return false;
    }
  }

  /** Adds all that is wrong to the list, and returns whether {@link #record} can be read. */
  public boolean check(List<String> slotsOnServer, List<Problem> problems) {
    new ServerCheck(session, problems).run(slotName(), slotsOnServer);
    return RightsCheck.run(session, patterns, problems);
  }

  public Optional<NodeRecord> record() {
    return NodeRecord.read(session);
  }

  public boolean hasSlot() {
    return NodeMonitor.slot(session, slotName()).filter(slot -> !slot.lost()).isPresent();
  }

  public Set<TableName> selectedTables() {
    return catalog.selectedTables(patterns).keySet();
  }

  public Set<TableName> replicatedTables() {
    return NodeRecord.isInstalled(session) ? catalog.replicatedTables().keySet() : Set.of();
  }

  /** Whether this spoke's table of that name, if it has one, may take the hub's rows. */
  public Optional<Problem> checkAgainst(NodeSetup hub, TableName table) {
    return TableContents.problem(
        hub.session, session, table, TableContents.compare(hub.session, session, table));
  }

  public boolean has(TableName table) {
    return catalog.exists(table);
  }

  NodeSequences sequences() {
    return new NodeSequences(session, patterns);
  }

  /** On the hub: the spoke's bit, which is the next unused one unless it has had one. */
  public int bitFor(String spoke) {
    session.update(
        "INSERT INTO hubcap.spoke SELECT ?, coalesce(max(tag_bit) + 1, 0) FROM hubcap.spoke ON CONFLICT (name) DO NOTHING",
        spoke);
    return (int) session.number("SELECT tag_bit FROM hubcap.spoke WHERE name = ?", spoke);
  }

  /** Makes the schema, the publication and the slot, in that order, which the slot needs. */
  public NodeRecord prepare(@Nullable Integer bit) {
    if (!NodeRecord.isInstalled(session)) {
      session.execute(Scripts.install());
    }
    session.update(
        """
        INSERT INTO hubcap.node (format, deployment, name, tag_bit, slot, replication_user, include_tables, exclude_tables)
        VALUES (?, ?, ?, ?::int, ?, current_user, ?, ?) ON CONFLICT (only_row) DO UPDATE
        SET replication_user = current_user, include_tables = excluded.include_tables, exclude_tables = excluded.exclude_tables
        """,
        NodeRecord.FORMAT,
        deployment,
        node(),
        bit,
        slotName(),
        patterns.include().toArray(String[]::new),
        patterns.exclude().toArray(String[]::new));
    session.execute(
        "INSERT INTO hubcap.progress VALUES (0, 0, 0, 0) ON CONFLICT DO NOTHING; SELECT hubcap.create_publication()");
    if (record().orElseThrow().startPosition() == null) {
      // One that is there was left by a kill, or predates the publication. Nothing has read it.
      session.update(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()",
          slotName());
      long start =
          session.number(
              "SELECT lsn - '0/1' FROM pg_create_logical_replication_slot(?, 'pgoutput')",
              slotName());
      session.update("UPDATE hubcap.node SET start_position = ?", start);
    }
    return record().orElseThrow();
  }

  public void markJoined() {
    session.execute("UPDATE hubcap.node SET joined = true");
  }

  /** On the hub: starts to replicate every selected table, and those to come. */
  public void replicateSelectedTables() {
    watchDdl();
    for (List<TableName> left = unadopted(); !left.isEmpty(); left = unadopted()) {
      left.forEach(table -> underShortLocks("table " + table, () -> catalog.adopt(table)));
    }
    session.execute("UPDATE hubcap.node SET ready = true");
  }

  public void watchDdl() {
    session.execute("SELECT hubcap.watch_ddl()");
  }

  /** Stops replicating the tables that are no longer selected. */
  public void releaseExcludedTables() {
    Set<TableName> selected = selectedTables();
    catalog
        .replicatedTables()
        .forEach(
            (table, oid) -> {
              if (!selected.contains(table)) {
                underShortLocks(
                    "table " + table,
                    () ->
                        session.update(
                            "SELECT hubcap.release(?::oid) WHERE NOT hubcap.is_selected(?::oid)",
                            oid,
                            oid));
              }
            });
  }

  private List<TableName> unadopted() {
    Set<TableName> replicated = replicatedTables();
    return selectedTables().stream().filter(table -> !replicated.contains(table)).toList();
  }

  /** Waiting for a lock makes every later query wait too, so wait briefly and often. */
  void underShortLocks(String what, Runnable step) {
    long deadline = System.nanoTime() + LOCK_PATIENCE.toNanos();
    session.execute("SET lock_timeout = '400ms'");
    try {
      while (true) {
        try {
          step.run();
          return;
        } catch (NodeException e) {
          if (e.kind() != NodeException.Kind.CONTENDED) {
            throw e;
          }
          if (System.nanoTime() - deadline > 0) {
            throw NodeException.refused(
                "Node %s: a long transaction holds %s. Let it end, or end it, and run hubcap init again."
                    .formatted(node(), what));
          }
          session.execute("SELECT pg_sleep(0.4)");
        }
      }
    } finally {
      session.execute("SET lock_timeout = 0");
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
