package dev.hubcap.feeds;

import java.util.Optional;

/** Makes the feeds' topics. */
interface FeedTopics {
  /** The id of the topic, which is made if it is missing. Empty if Kafka refuses the name. */
  Optional<String> ensure(String topic);
}
