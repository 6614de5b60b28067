package dev.hubcap.databases;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A node's parked transactions, as apply works on them inside its own transaction. */
public interface ErrorQueue {
  /** What an operator asked for. The transactions are dealt with in one commit. */
  record Request(boolean discard, List<Long> scns) {}

  void park(long scn, String origin, Commit commit, NodeException refusal);

  /** Keeps the transaction's next changes. */
  void append(long scn, List<Change> changes, Set<TableName> tables);

  /** If the refusal was for a duplicate among these rows, notes which rows clash. */
  void explain(long scn, NodeException refusal, TableVersion table, List<Row> arriving);

  /** Whether a parked transaction still has rows for the table. */
  boolean holds(TableName table);

  /** Notes that the table was emptied or copied afresh, which settles its parked rows. */
  void supersede(TableName table);

  boolean isSuperseded(long scn, TableName table);

  /** The oldest request. */
  Optional<Request> request();

  /** Hands over the changes as they were appended. */
  void read(long scn, Consumer<List<Change>> parts);

  void remove(long scn);

  /** Drops the request, and keeps the transaction with the new reason. */
  void keep(long scn, NodeException refusal);
}
