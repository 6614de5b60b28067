package dev.hubcap.router;

import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Chunk;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is routed in one go: a small transaction, or a chunk of a large one together with the chunks
 * that its last row runs on into.
 *
 * @param chunk the last of them, which says whether the transaction ends here
 * @param isWhole whether it is all of its transaction
 * @param userTag the transaction's, which its own chunks may not show before the last
 */
record Piece(
    Chunk chunk,
    boolean isWhole,
    long bytes,
    @Nullable Tag userTag,
    Supplier<List<Change>> reading) {
  List<Change> changes() {
    return reading.get();
  }
}
