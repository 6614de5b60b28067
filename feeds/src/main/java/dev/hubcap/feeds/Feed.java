package dev.hubcap.feeds;

import dev.hubcap.schemas.TableName;
import org.jspecify.annotations.Nullable;

/**
 * How far one table's feed has come.
 *
 * @param topicId Kafka's, which tells a topic from one that was made again under its name
 * @param last the last change that was published or given up. Nothing up to it is published again
 * @param heldAt where it fell behind the other feeds, by stopping or by being left out of the file
 * @param error why it has stopped
 */
record Feed(
    TableName table,
    String topic,
    String topicId,
    Mark last,
    long changes,
    @Nullable Cursor heldAt,
    @Nullable String error) {

  Feed(TableName table, String topic, String topicId) {
    this(table, topic, topicId, Mark.START, 0, null, null);
  }

  Feed published(Mark mark) {
    return new Feed(table, topic, topicId, mark, changes + 1, null, null);
  }

  Feed passed(Mark mark) {
    return new Feed(table, topic, topicId, mark, changes, null, null);
  }

  Feed held(Cursor place, @Nullable String reason) {
    return new Feed(table, topic, topicId, last, changes, place, reason);
  }

  Feed released() {
    return new Feed(table, topic, topicId, last, changes, null, null);
  }
}
