package dev.hubcap.databases;

/**
 * How far a node has applied its topic.
 *
 * @param scn the last transaction applied; 0 before the first
 * @param resumeOffset where in the topic to read on. The record there may be partly applied
 * @param appliedRows row changes so far
 */
public record Progress(long scn, long resumeOffset, long appliedRows) {}
