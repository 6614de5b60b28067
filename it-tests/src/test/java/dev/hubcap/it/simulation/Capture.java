package dev.hubcap.it.simulation;

import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.Chunk;
import dev.hubcap.schemas.records.ChunkCutter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;

/** Reads a simulated node's log into its topic, with the repeats that restarts bring. */
final class Capture {
  final Deque<CaptureRecord> topic = new ArrayDeque<>();

  private final Database node;
  private final SplittableRandom random;
  private final List<Chunk> cut = new ArrayList<>();
  private final ChunkCutter cutter;
  private Session session = new Session(1, 0);

  /** The session before, whose records may still be arriving. */
  private Session zombie;

  private final class Session {
    final long id;
    final Deque<CaptureRecord> unsent = new ArrayDeque<>();
    int read;
    int sent;

    Session(long id, int position) {
      this.id = id;
      this.read = position;
      this.sent = position;
    }

    void sendOne() {
      if (unsent.isEmpty()) {
        readSome();
      }
      if (!unsent.isEmpty()) {
        topic.add(unsent.remove());
        sent =
            topic.getLast().lastChunk().last()
                ? (int) topic.getLast().lastChunk().commit().position()
                : sent;
      }
    }

    private void readSome() {
      int previous = read;
      List<Chunk> whole = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0 && read < node.log.size(); left--) {
        List<Chunk> chunks = chunksOf(node.log.get(read));
        if (chunks.size() == 1) {
          whole.addAll(chunks);
          read++;
        } else if (whole.isEmpty()) {
          chunks.forEach(
              chunk -> unsent.add(new CaptureRecord(node.name, id, previous, List.of(chunk))));
          read++;
          return;
        }
      }
      if (!whole.isEmpty()) {
        unsent.add(new CaptureRecord(node.name, id, previous, whole));
      }
    }
  }

  Capture(Database node, SplittableRandom random, int chunkBytes) {
    this.node = node;
    this.random = random;
    this.cutter = new ChunkCutter(chunkBytes, cut::add);
  }

  boolean isBehind() {
    return session.sent < node.log.size();
  }

  void step() {
    if (zombie != null && random.nextBoolean()) {
      zombie.sendOne();
      zombie = random.nextInt(6) == 0 ? null : zombie;
    } else {
      session.sendOne();
    }
  }

  /** Starts again from a position that the database had heard confirmed. */
  void restart() {
    zombie = random.nextBoolean() ? session : null;
    session = new Session(session.id + 1, Math.max(0, session.sent - random.nextInt(3)));
  }

  private List<Chunk> chunksOf(Database.Transaction transaction) {
    cut.clear();
    cutter.begin(transaction.commit());
    transaction.changes().forEach(cutter::add);
    cutter.end();
    return List.copyOf(cut);
  }
}
