package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.postgresql.copy.CopyIn;

/**
 * Copies the hub's tables to a spoke that lacks them. It is one transaction on the spoke, with its
 * instantiation point, so a kill leaves nothing half done. It holds apply's place meanwhile, so
 * that the copy is not captured and apply waits for it.
 */
public final class FirstCopy implements AutoCloseable {
  private static final int TAKEOVER_ATTEMPTS = 100;

  private final Session spoke;
  private final Catalog catalog;

  /** Hears how far the copy has come. */
  public interface Listener {
    void progress(TableName table, long rowsCopied, long rowsInAll);
  }

  /** What was done. Adopted tables were on the spoke already, with the hub's rows. */
  public record Result(int copiedTables, long rows, int adoptedTables) {}

  private FirstCopy(Session spoke) {
    this.spoke = spoke;
    this.catalog = new Catalog(spoke);
  }

  /** Stops apply at the spoke until this is closed. */
  public static FirstCopy begin(NodeAddress spoke) {
    Session session = Session.open(spoke, "copy");
    for (int attempt = 1; ; attempt++) {
      try {
        session.execute(
            "SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user"
                + " AND application_name IN ('hubcap apply', 'hubcap copy') AND pid <> pg_backend_pid(); SELECT hubcap.begin_applying()");
        session.useTransactions();
        return new FirstCopy(session);
      } catch (NodeException e) {
        if (attempt == TAKEOVER_ATTEMPTS || !SqlStates.isInUse(e)) {
          session.close();
          throw e;
        }
      }
    }
  }

  /**
   * Copies from a snapshot taken now. The router must already be sending to the spoke, and the hub
   * must have applied all that was routed before that.
   */
  public Result copyFrom(NodeAddress hubAddress, Runnable afterSnapshot, Listener listener) {
    try (HubSnapshot hub = HubSnapshot.take(hubAddress)) {
      afterSnapshot.run();
      if (hub.session().holds("EXISTS (SELECT FROM hubcap.parked)")) {
        throw NodeException.refused(
            "The hub has parked transactions, which a copy of it would lack. See hubcap errors list, then run hubcap init again.");
      }
      boolean joining = !NodeRecord.read(spoke).orElseThrow().ready();
      Set<TableName> replicated = catalog.replicatedTables().keySet();
      List<TableDescription> lacking =
          hub.tables().stream().filter(table -> !replicated.contains(table.tableName())).toList();
      List<TableDescription> toCreate = new ArrayList<>();
      List<TableDescription> toFill = new ArrayList<>();
      for (TableDescription table : lacking) {
        TableContents.Match match = lockAndCompare(hub, table.tableName());
        if (match == TableContents.Match.ABSENT) {
          toCreate.add(table);
        }
        if (match != TableContents.Match.EQUAL) {
          toFill.add(table);
        }
      }
      DdlReplay ddl = new DdlReplay(spoke);
      List<TableDescription> plainSequences =
          hub.plainSequences().stream()
              .filter(sequence -> !catalog.exists(sequence.tableName()))
              .toList();
      plainSequences.forEach(ddl::provide);
      toCreate.forEach(ddl::create);
      long rows = fill(hub, toFill, listener);
      ddl.finishNew(toCreate);
      ddl.takeRetiredIds(hub.session());
      for (TableDescription table : lacking) {
        ddl.adopt(table);
        if (!joining) {
          hub.point().save(spoke, table.tableName());
          new PostgresErrorQueue(spoke).supersede(table.id());
        }
      }
      // Keys from before the hub's sequences were strided lie in the spoke's lane too.
      Stream.concat(toFill.stream(), plainSequences.stream())
          .flatMap(TableDescription::sequences)
          .distinct()
          .forEach(sequence -> ddl.followSequence(sequence, hub.nextFree(sequence)));
      if (joining) {
        hub.point().save(spoke, InstantiationPoint.WHOLE_NODE);
        spoke.execute("SELECT hubcap.watch_ddl(); UPDATE hubcap.node SET ready = true");
      }
      spoke.commit();
      return new Result(toFill.size(), rows, lacking.size() - toFill.size());
    }
  }

  private TableContents.Match lockAndCompare(HubSnapshot hub, TableName table) {
    if (catalog.exists(table)) {
      spoke.execute("LOCK ONLY " + Sql.name(table) + " IN ACCESS EXCLUSIVE MODE");
    }
    TableContents.Match match = TableContents.compare(hub.session(), spoke, table);
    TableContents.problem(hub.session(), spoke, table, match)
        .ifPresent(
            problem -> {
              throw NodeException.refused(
                  "Node %s: %s. %s".formatted(problem.node(), problem.what(), problem.mend()));
            });
    return match;
  }

  private long fill(HubSnapshot hub, List<TableDescription> tables, Listener listener) {
    long total = tables.stream().mapToLong(hub::rowCount).sum();
    AtomicLong copied = new AtomicLong();
    for (TableDescription table : tables) {
      TableName name = table.tableName();
      listener.progress(name, copied.get(), total);
      if (table.holdsRows()) {
        pipe(hub, table, () -> listener.progress(name, copied.incrementAndGet(), total));
      }
    }
    // A table that was there can have deferred checks, and cannot be altered while they wait.
    spoke.execute("SET CONSTRAINTS ALL IMMEDIATE");
    return copied.get();
  }

  private void pipe(HubSnapshot hub, TableDescription table, Runnable onRow) {
    String columns =
        table.storedColumns().isEmpty() ? "" : " (" + Sql.names(table.storedColumns()) + ")";
    try {
      CopyIn copy = spoke.copier().copyIn("COPY " + table.sqlName() + columns + " FROM STDIN");
      hub.copyOut(
          table,
          row -> {
            try {
              copy.writeToCopy(row, 0, row.length);
            } catch (SQLException e) {
              throw spoke.failure(e);
            }
            onRow.run();
          });
      copy.endCopy();
    } catch (SQLException e) {
      throw spoke.failure(e);
    }
  }

  @Override
  public void close() {
    spoke.close();
  }
}
