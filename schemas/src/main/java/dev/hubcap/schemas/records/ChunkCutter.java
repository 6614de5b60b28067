package dev.hubcap.schemas.records;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.Tag;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one transaction after another into chunks, holding little more than one chunk at a time. A
 * change that is too large for a chunk goes out as fragments while it is being encoded.
 */
public final class ChunkCutter {
  private final int targetBytes;
  private final Consumer<Chunk> output;
  private final ByteSink chunk = new ByteSink();
  private final Encoder chunkEncoder = EncoderFactory.get().directBinaryEncoder(chunk, null);
  private final Item item;
  private final Encoder itemEncoder;

  private @Nullable Commit commit;
  private @Nullable Tag userTag;
  private int index;
  private int count;
  private int rows;

  public ChunkCutter(int targetBytes, Consumer<Chunk> output) {
    this.targetBytes = targetBytes;
    this.output = output;
    this.item = new Item(targetBytes);
    this.itemEncoder = EncoderFactory.get().directBinaryEncoder(item, null);
  }

  public void begin(Commit next) {
    resume(next, 0);
  }

  /** Goes on with a transaction of which so many chunks are out. */
  public void resume(Commit next, int chunksOut) {
    commit = next;
    userTag = null;
    index = chunksOut;
  }

  /** Lets out what is held, short of the transaction's end, and returns how many chunks are out. */
  public int suspend() {
    if (count > 0) {
      cut(false);
    }
    return index;
  }

  /** Whether nothing has been added to the transaction. */
  public boolean isEmpty() {
    return index == 0 && count == 0;
  }

  public void tag(Tag tag) {
    userTag = tag;
  }

  /** Names the writer, in the chunk that is open and in those after it. */
  public void user(String name) {
    commit = requireNonNull(commit).by(name);
  }

  public void add(Change change) {
    try {
      ChangeEncoding.write(itemEncoder, change);
      item.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows += change instanceof Change.RowChange ? 1 : 0;
  }

  public void end() {
    cut(true);
    commit = null;
  }

  private void cut(boolean last) {
    Chunk full =
        new Chunk(
            requireNonNull(commit), userTag, index++, last, rows, new Changes(count, chunk.take()));

    count = 0;
    rows = 0;
    output.accept(full);
  }

  private void makeRoomFor(int bytes) {
    if (count > 0 && chunk.size() + bytes > targetBytes) {
      cut(false);
    }
    count++;
  }

  /** The change that is being encoded. When it overflows, what it holds leaves as a fragment. */
  private final class Item extends OutputStream {
    private final byte[] buffer;
    private int size;
    private boolean fragmented;

    Item(int capacity) {
      buffer = new byte[capacity];
    }

    @Override
    public void write(int unit) throws IOException {
      spillIfFull();
      buffer[size++] = (byte) unit;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        spillIfFull();
        int step = Math.min(length - done, buffer.length - size);
        System.arraycopy(bytes, offset + done, buffer, size, step);
        size += step;
        done += step;
      }
    }

    void finish() throws IOException {
      if (fragmented) {
        spill(true);
      } else {
        makeRoomFor(size);
        chunk.write(buffer, 0, size);
        size = 0;
      }
    }

    private void spillIfFull() throws IOException {
      if (size == buffer.length) {
        spill(false);
      }
    }

    private void spill(boolean last) throws IOException {
      makeRoomFor(size);
      chunkEncoder.writeIndex(ChangeEncoding.FRAGMENT);
      chunkEncoder.writeBytes(buffer, 0, size);
      chunkEncoder.writeBoolean(last);
      size = 0;
      fragmented = !last;
    }
  }
}
