package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Tag;
import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** One node's part of the router's state. RouterState.avsc explains each field. */
public record MemberState(
    String node,
    @Nullable Tag tag,
    long firstScn,
    long lastSent,
    long marker,
    long accepted,
    long routed,
    long queueHead,
    long queueTail,
    List<Attempt> attempts,
    boolean paused,
    boolean copying,
    boolean left,
    @Nullable String failure,
    long captured,
    long records,
    long bytes,
    int openChunks,
    Screened screened) {

  /** How far one capture session has got with a large transaction. */
  public record Attempt(long session, int chunks, long rows) {}

  /** How far its queue has been looked through for what its rules need. */
  public record Screened(
      long place,
      long endPlace,
      long endPosition,
      long cleared,
      long firstAsk,
      long lastAsk,
      long discarded) {}

  void write(Encoder out) throws IOException {
    out.writeString(node);
    AvroValues.writeTag(out, tag);
    for (long value :
        new long[] {firstScn, lastSent, marker, accepted, routed, queueHead, queueTail}) {
      out.writeLong(value);
    }
    AvroValues.writeList(
        out,
        attempts,
        (encoder, attempt) -> {
          encoder.writeLong(attempt.session());
          encoder.writeInt(attempt.chunks());
          encoder.writeLong(attempt.rows());
        });
    out.writeBoolean(paused);
    out.writeBoolean(copying);
    out.writeBoolean(left);
    AvroValues.writeOptional(out, failure, Encoder::writeString);
    out.writeLong(captured);
    out.writeLong(records);
    out.writeLong(bytes);
    out.writeInt(openChunks);
    for (long value :
        new long[] {
          screened.place,
          screened.endPlace,
          screened.endPosition,
          screened.cleared,
          screened.firstAsk,
          screened.lastAsk,
          screened.discarded
        }) {
      out.writeLong(value);
    }
  }

  static MemberState read(Decoder in) throws IOException {
    return new MemberState(
        AvroValues.readString(in),
        AvroValues.readTag(in),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        AvroValues.readList(
            in, decoder -> new Attempt(decoder.readLong(), decoder.readInt(), decoder.readLong())),
        in.readBoolean(),
        in.readBoolean(),
        in.readBoolean(),
        AvroValues.readOptional(in, AvroValues::readString),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readInt(),
        new Screened(
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong()));
  }
}
