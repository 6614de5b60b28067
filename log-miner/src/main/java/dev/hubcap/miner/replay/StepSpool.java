package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.schemas.records.ByteSink;
import dev.hubcap.schemas.records.RowEncoding;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** A list of steps that overflows to disk, and can be read from either end. */
final class StepSpool implements AutoCloseable {
  private static final int BLOCK_BYTES = 512 << 10;

  private final FileChannel file = Scratch.open();
  private final ByteSink newest = new ByteSink();
  private final Encoder encoder = EncoderFactory.get().directBinaryEncoder(newest, null);
  private final List<Long> blockEnds = new ArrayList<>();

  /**
   * A step as history has it.
   *
   * @param table the version's id in the dictionary
   * @param chosen whether the filter chose it
   */
  record Entry(int table, boolean chosen, RowStep step) {}

  void add(Entry entry) {
    try {
      encoder.writeInt(entry.table());
      encoder.writeBoolean(entry.chosen());
      encoder.writeLong(entry.step().scn());
      RowEncoding.writeOptional(encoder, entry.step().before());
      RowEncoding.writeOptional(encoder, entry.step().after());
      if (newest.size() >= BLOCK_BYTES) {
        long end = start(blockEnds.size());
        for (ByteBuffer block = ByteBuffer.wrap(newest.take()); block.hasRemaining(); ) {
          end += file.write(block, end);
        }
        blockEnds.add(end);
      }
    } catch (IOException e) {
      throw Scratch.failure(e);
    }
  }

  /** Oldest first. It leaves the spool empty. */
  void drain(Consumer<Entry> reader) {
    for (int block = 0; block <= blockEnds.size(); block++) {
      read(block).forEach(reader);
    }
    blockEnds.clear();
  }

  /** Newest first. It leaves the spool empty. */
  void drainBackwards(Consumer<Entry> reader) {
    for (int block = blockEnds.size(); block >= 0; block--) {
      List<Entry> entries = read(block);
      Collections.reverse(entries);
      entries.forEach(reader);
    }
    blockEnds.clear();
  }

  private List<Entry> read(int block) {
    try {
      byte[] bytes = block == blockEnds.size() ? newest.take() : load(block);
      BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
      List<Entry> entries = new ArrayList<>();
      while (!in.isEnd()) {
        entries.add(
            new Entry(
                in.readInt(),
                in.readBoolean(),
                new RowStep(
                    in.readLong(),
                    RowEncoding.readOptional(in, bytes.length),
                    RowEncoding.readOptional(in, bytes.length))));
      }
      return entries;
    } catch (IOException e) {
      throw Scratch.failure(e);
    }
  }

  private byte[] load(int block) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(blockEnds.get(block) - start(block)));
    while (bytes.hasRemaining()) {
      if (file.read(bytes, start(block) + bytes.position()) < 0) {
        throw new EOFException();
      }
    }
    return bytes.array();
  }

  private long start(int block) {
    return block == 0 ? 0 : blockEnds.get(block - 1);
  }

  @Override
  public void close() {
    Scratch.close(file);
  }
}
