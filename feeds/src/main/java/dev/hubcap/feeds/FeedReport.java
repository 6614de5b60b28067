package dev.hubcap.feeds;

import dev.hubcap.schemas.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the feeds are doing. It counts only what is committed.
 *
 * @param scn how far the journal has been read, once that is known
 * @param lagMillis the age of the commit that was last read, while more wait; else 0
 * @param tables the selected tables that have had a change
 */
public record FeedReport(
    State state,
    @Nullable String error,
    @Nullable Long scn,
    @Nullable Long lagMillis,
    List<Table> tables) {
  static final FeedReport STARTING = new FeedReport(State.STARTING, null, null, null, List.of());

  /** That of the reading which all feeds share. */
  public enum State {
    STARTING,
    RUNNING,
    RETRYING,
    ABORTED
  }

  /** One feed. It has stopped if it has an error. */
  public record Table(TableName name, String topic, long changes, @Nullable String error) {}

  FeedReport failing(State next, String reason) {
    return new FeedReport(next, reason, scn, null, tables);
  }
}
