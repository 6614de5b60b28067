package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.ApplyTarget;
import dev.hubcap.databases.ErrorQueue;
import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.Progress;
import dev.hubcap.databases.TableWriter;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Apply's session on a PostgreSQL node. */
public final class PostgresTarget implements ApplyTarget {

  private static final String REFERENCED_FROM_OUTSIDE =
      "EXISTS (SELECT FROM pg_constraint, (SELECT ?::text[]::regclass[] AS doomed) d WHERE contype = 'f' AND confrelid = ANY (doomed) AND conrelid <> ALL (doomed))";

  private static final int PATIENT_DEADLOCK_TIMEOUTS = 3;

  private final Session session;
  private final Catalog catalog;
  private final Map<TableName, InstantiationPoint> points;
  private final Map<TableVersion, Optional<TableWriter>> writers = new HashMap<>();
  private final Duration deadlockTimeout;
  private Progress progress;
  private long begunAtNanos;
  private boolean impatient;
  private String definitionsSeen = "";
  private boolean begun;

  private PostgresTarget(Session session) {
    this.session = session;
    this.catalog = new Catalog(session);
    this.deadlockTimeout =
        Duration.ofMillis(
            session.number("SELECT setting FROM pg_settings WHERE name = 'deadlock_timeout'"));
    // The application should win a lock fight, so apply gives up before a deadlock is looked for.
    session.execute(
        "SELECT hubcap.begin_applying(); SET lock_timeout = "
            + Math.max(1, deadlockTimeout.toMillis() / 4));
    // Read only now: the session before may have been committing until it let go of the origin.
    this.points = InstantiationPoint.readAll(session);
    this.progress = NodeMonitor.progress(session);
    session.useTransactions();
  }

  public static PostgresTarget open(NodeAddress address, String deployment) {
    Session session = Session.open(address, "apply");
    try {
      NodeRecord.requireReady(session, deployment);
      return new PostgresTarget(session);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public Progress progress() {
    return progress;
  }

  @Override
  public boolean copyHeld(TableName table, boolean fromHub, long scn, Commit commit) {
    InstantiationPoint point =
        points.getOrDefault(table, points.get(InstantiationPoint.WHOLE_NODE));
    return point != null && point.held(fromHub, scn, commit);
  }

  @Override
  public Optional<TableWriter> table(TableVersion version) {
    begin();
    stopWaitingIfOld();
    return writers.computeIfAbsent(version, this::newWriter);
  }

  private Optional<TableWriter> newWriter(TableVersion version) {
    if (!catalog.takesChanges(version.name())) {
      return Optional.empty();
    }
    TargetTable table = TargetTable.read(session, version);
    return Optional.of(
        table.keyed() ? new KeyedWriter(session, table) : new BagWriter(session, table));
  }

  /** Forgets what it knew of the tables if DDL has run on this node since the last transaction. */
  private void begin() {
    if (!begun) {
      session.execute("SET CONSTRAINTS ALL DEFERRED");
      String definitions =
          session
              .texts(
                  "SELECT format('%s %s', count(*), sum(xmin::text::bigint)) FROM hubcap.replicated")
              .get(0);
      if (!definitions.equals(definitionsSeen)) {
        writers.clear();
        definitionsSeen = definitions;
      }
      begun = true;
      begunAtNanos = System.nanoTime();
    }
  }

  @Override
  public void yieldToLocalWriters() {
    impatient = true;
  }

  /**
   * A client that waits for one of our locks looks for a deadlock once, after deadlock_timeout. If
   * by then we wait for nobody, it cannot find one and be aborted.
   */
  private void stopWaitingIfOld() {
    if (!impatient) {
      return;
    }
    long leftMillis =
        deadlockTimeout.toMillis() * 3 / 4
            - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begunAtNanos);
    impatient = leftMillis > deadlockTimeout.toMillis() / 4;
    // lock_timeout counts for each row, so only a limit on the statement bounds many short waits.
    session.execute(
        impatient
            ? "SET LOCAL statement_timeout = " + leftMillis
            : "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 1");
  }

  /** Only a wait longer than deadlock_timeout makes autovacuum let go of a table. */
  @Override
  public void waitForLocks() {
    session.execute(
        "SET LOCAL lock_timeout = " + deadlockTimeout.toMillis() * PATIENT_DEADLOCK_TIMEOUTS);
  }

  @Override
  public void truncate(List<TableName> tables, boolean restartIdentity) {
    List<String> present = tables.stream().filter(catalog::takesChanges).map(Sql::name).toList();
    if (present.isEmpty()) {
      return;
    }
    // The origin's list lacks partitioned parents, without which TRUNCATE is refused.
    if (session.holds(REFERENCED_FROM_OUTSIDE, (Object) present.toArray(String[]::new))) {
      present.forEach(table -> session.execute("DELETE FROM ONLY " + table));
    } else {
      withNothingDeferred(
          () ->
              session.execute(
                  present.stream()
                      .collect(
                          joining(
                              ", ONLY ",
                              "TRUNCATE ONLY ",
                              restartIdentity ? " RESTART IDENTITY" : ""))));
    }
  }

  @Override
  public void define(List<String> steps) {
    writers.clear();
    definitionsSeen = "";
    withNothingDeferred(
        () ->
            new DdlReplay(session)
                .replay(
                    steps.stream().map(step -> Json.read(step, DefinitionStep.class)).toList()));
  }

  /** A table with checks pending cannot be altered or truncated. */
  private void withNothingDeferred(Runnable work) {
    session.execute("SET CONSTRAINTS ALL IMMEDIATE");
    work.run();
    session.execute("SET CONSTRAINTS ALL DEFERRED");
  }

  @Override
  public void report(List<Change> reports) {
    NodeReports.send(session, reports);
  }

  @Override
  public ErrorQueue errorQueue() {
    return new PostgresErrorQueue(session);
  }

  @Override
  public void commit(Progress next) {
    int moved =
        session.update(
            "UPDATE hubcap.progress SET scn = ?, resume_offset = ?, applied_rows = ? WHERE stream = 0 AND scn = ?",
            next.scn(),
            next.resumeOffset(),
            next.appliedRows(),
            progress.scn());
    if (moved != 1) {
      throw new NodeException(
          NodeException.Kind.UNAVAILABLE,
          "Something else has changed hubcap.progress at node " + session.node(),
          null);
    }
    session.commit();
    progress = next;
    begun = false;
    impatient = false;
  }

  @Override
  public void rollback() {
    session.rollback();
    begun = false;
    impatient = false;
  }

  @Override
  public void close() {
    session.close();
  }
}
