package dev.hubcap.miner.replay;

import org.jspecify.annotations.Nullable;

/**
 * What a redo did, or would.
 *
 * @param baseline the SCN of the baseline that it began with
 * @param scn how far into history it reaches
 * @param mismatches how many rows of the target were not as history expected
 */
public record RedoReport(
    @Nullable Long baseline,
    long baselineRows,
    long transactions,
    long changes,
    long scn,
    long mismatches) {}
