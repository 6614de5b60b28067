package dev.hubcap.miner.replay;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a redo did, or would.
 *
 * @param baseline the SCN of the baseline that it began with
 * @param scn how far into history it reaches
 * @param mismatches how many rows of the target were not as history expected
 * @param hints why the filter may have chosen less than was meant
 */
public record RedoReport(
    @Nullable Long baseline,
    long baselineRows,
    long transactions,
    long changes,
    long scn,
    long mismatches,
    List<String> hints) {}
