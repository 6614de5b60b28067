package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A node's error queue, as an operator works on it. */
public final class ParkedTransactions {
  private final Session session;

  /**
   * A transaction that the node refused.
   *
   * @param details what the database added to its message, and the rows that clash
   * @param halts whether apply has stopped at it
   * @param rowsRetried whether only its events are left
   * @param requested whether a retry or a discard waits for apply
   */
  public record Entry(
      long scn,
      String origin,
      Instant committedAt,
      Instant parkedAt,
      long rows,
      List<String> tables,
      String message,
      List<String> details,
      boolean halts,
      boolean rowsRetried,
      boolean requested) {}

  ParkedTransactions(Session session) {
    this.session = session;
  }

  /** Oldest first. */
  public List<Entry> list() {
    return session.query(
        "SELECT * FROM hubcap.parked ORDER BY scn",
        row ->
            new Entry(
                row.getLong("scn"),
                row.getString("origin"),
                row.getTimestamp("committed_at").toInstant(),
                row.getTimestamp("parked_at").toInstant(),
                row.getLong("row_count"),
                Session.strings(row, "tables"),
                row.getString("message"),
                Session.strings(row, "details"),
                row.getBoolean("halts"),
                row.getString("rows_retried_at") != null,
                row.getString("request") != null));
  }

  /** Hands over the changes a part at a time, since there can be millions. */
  public void read(long scn, Consumer<List<Change>> parts) {
    for (int part = 0; ; part++) {
      Optional<byte[]> changes =
          session.first(
              "SELECT changes FROM hubcap.parked_part WHERE scn = ? AND part = ?",
              row -> row.getBytes(1),
              scn,
              part);
      if (changes.isEmpty()) {
        return;
      }
      parts.accept(ChangeBytes.decode(changes.get()));
    }
  }

  /** Asks apply to retry or discard transactions, in one commit or in one each. */
  public void request(List<Long> scns, boolean discard, boolean together) {
    session.update(
        "UPDATE hubcap.parked SET request = ?, request_group = CASE WHEN ? THEN ? ELSE scn END WHERE scn = ANY (?)",
        discard ? "discard" : "retry",
        together,
        scns.get(0),
        scns.stream().mapToLong(Long::longValue).toArray());
  }

  public boolean hasRequests(List<Long> scns) {
    return session.holds(
        "EXISTS (SELECT FROM hubcap.parked WHERE request IS NOT NULL AND scn = ANY (?))",
        (Object) scns.stream().mapToLong(Long::longValue).toArray());
  }
}
