package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Tag;
import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A whole transaction, or one part of a large one.
 *
 * @param userTag the user's own tag. It can be set at any point, so only the last chunk is sure
 * @param rows how many row changes end in this chunk
 */
public record Chunk(
    Commit commit, @Nullable Tag userTag, int index, boolean last, int rows, Changes changes) {
  /** Keeps a record well under Kafka's default limit of 1 MB. */
  public static final int TARGET_BYTES = 256 * 1024;

  private static final int HEADER_BYTES = 64;
  private static final int MOST_BYTES_PER_CHAR = 3;

  public boolean isWhole() {
    return index == 0 && last;
  }

  /** A transaction that changed nothing replicated. It shows how far the log has been read. */
  public boolean isHeartbeat() {
    return isWhole() && changes.count() == 0;
  }

  /** Whether it holds nothing but a node's marker. */
  public boolean isMarker() {
    return isWhole() && changes.count() == 1 && changes.startsWith(ChangeEncoding.MARKER);
  }

  /** An upper bound on the encoded size. */
  public int byteCount() {
    return HEADER_BYTES
        + changes.byteCount()
        + (commit.user() == null ? 0 : MOST_BYTES_PER_CHAR * commit.user().length())
        + (userTag == null ? 0 : userTag.bytes().length);
  }

  void write(Encoder out) throws IOException {
    out.writeLong(commit.position());
    out.writeLong(commit.transactionId());
    out.writeLong(commit.timeMicros());
    AvroValues.writeOptional(out, commit.user(), Encoder::writeString);
    AvroValues.writeTag(out, userTag);
    out.writeInt(index);
    out.writeBoolean(last);
    out.writeInt(rows);
    changes.write(out);
  }

  static Chunk read(Decoder in) throws IOException {
    Commit commit =
        new Commit(
            in.readLong(),
            in.readLong(),
            in.readLong(),
            AvroValues.readOptional(in, AvroValues::readString));
    return new Chunk(
        commit,
        AvroValues.readTag(in),
        in.readInt(),
        in.readBoolean(),
        in.readInt(),
        Changes.read(in));
  }
}
