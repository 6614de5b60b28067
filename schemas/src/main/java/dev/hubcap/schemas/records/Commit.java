package dev.hubcap.schemas.records;

/**
 * A transaction as its origin knows it.
 *
 * @param position where the commit stands in the origin's log
 */
public record Commit(long position, long transactionId, long timeMicros) {}
