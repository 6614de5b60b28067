package dev.hubcap.router;

import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.ChunkCutter;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedChunk;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One stream of the router's output: cuts items into chunks, and packs those into records. */
final class Outlet {
  private final Consumer<List<RoutedChunk>> records;
  private final int chunkBytes;
  private final ChunkCutter cutter;
  private final List<RoutedChunk> packed = new ArrayList<>();
  private int packedBytes;
  private long scn;

  Outlet(int chunkBytes, Consumer<List<RoutedChunk>> records) {
    this.chunkBytes = chunkBytes;
    this.cutter = new ChunkCutter(chunkBytes, this::pack);
    this.records = records;
  }

  void resume(long nextScn, Commit commit, @Nullable Tag userTag, int chunksOut) {
    scn = nextScn;
    cutter.resume(commit, chunksOut);
    if (userTag != null) {
      cutter.tag(userTag);
    }
  }

  void add(Change change) {
    cutter.add(change);
  }

  /** Returns how many chunks of the transaction are out. */
  int suspend() {
    return cutter.suspend();
  }

  /** Returns whether the transaction had anything for this stream. */
  boolean end() {
    boolean used = !cutter.isEmpty();
    if (used) {
      cutter.end();
    }
    return used;
  }

  void flush() {
    if (!packed.isEmpty()) {
      records.accept(List.copyOf(packed));
      packed.clear();
      packedBytes = 0;
    }
  }

  private void pack(Chunk chunk) {
    if (!chunk.isWhole() || packedBytes + chunk.byteCount() > chunkBytes) {
      flush();
    }
    packed.add(new RoutedChunk(scn, chunk));
    packedBytes += chunk.byteCount();
    if (!chunk.isWhole()) {
      flush();
    }
  }
}
