package dev.hubcap.databases;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.List;
import java.util.Optional;

/**
 * A node as apply sees it: one session, in which everything belongs to one transaction until it is
 * committed or rolled back. Only one can be open on a node. Methods throw {@link NodeException}.
 */
public interface ApplyTarget extends AutoCloseable {
  /** As last committed. */
  Progress progress();

  /** Whether this node's copy of the table came from the hub with this transaction in it. */
  boolean copyHeld(TableName table, boolean fromHub, long scn, Commit commit);

  /** Empty if the table has been dropped on every node, so that changes to it are moot. */
  Optional<TableWriter> table(TableVersion version);

  void truncate(List<TableName> tables, boolean restartIdentity);

  /** Carries out the steps of one statement, given by their descriptions. */
  void define(List<String> steps);

  /** Says that this transaction could be smaller, and so should fail rather than wait long. */
  void yieldToLocalWriters();

  /** Says that this transaction has given way often enough, and should now wait its turn. */
  void waitForLocks();

  /** Tells the router, through this node's log, if and when the transaction commits. */
  void report(List<Change> reports);

  ErrorQueue errorQueue();

  /** Commits the progress together with all that was written since the last commit. */
  void commit(Progress progress);

  void rollback();

  @Override
  void close();
}
