package dev.hubcap.feeds;

import dev.hubcap.schemas.TableName;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * What to publish, and how.
 *
 * @param selection any text that changes whenever {@code selects} does
 * @param skipThrough the SCN up to which changes that are gone or too large are given up
 */
public record FeedOptions(
    String selection,
    Predicate<TableName> selects,
    Duration retention,
    int maxRecordBytes,
    long skipThrough) {}
