package dev.hubcap.feeds;

/**
 * A place between two of the journal's transactions.
 *
 * @param offset where to read from, so as to meet the start of every transaction after the SCN
 * @param scn the last transaction that was dealt with whole
 */
record Cursor(long offset, long scn) {}
