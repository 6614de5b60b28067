package dev.hubcap.feeds;

import org.jspecify.annotations.Nullable;

/** One record for a feed's topic. With no value it is a tombstone. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record FeedRecord(String topic, byte @Nullable [] key, byte @Nullable [] value, Source source) {
  long byteCount() {
    return (key == null ? 0L : key.length) + (value == null ? 0L : value.length);
  }
}
