package dev.hubcap.schemas.records;

import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** Transactions on which a rule failed. RouterState.avsc explains each field. */
public record ParkedAtRouter(
    long id,
    String node,
    String origin,
    boolean sending,
    long position,
    long timeMicros,
    long scn,
    long transactions,
    long rows,
    String table,
    String key,
    String message,
    int firstPart,
    int endPart,
    int triedPart,
    Request request) {

  /** What an operator has asked for, in the order of RouterState.avsc. */
  public enum Request {
    NONE,
    RETRY,
    /** The retry is going out. */
    SENDING,
    DISCARD
  }

  /** As an operator names it. No node has a dot in its name. */
  public String name() {
    return "router." + id;
  }

  void write(Encoder out) throws IOException {
    out.writeLong(id);
    out.writeString(node);
    out.writeString(origin);
    out.writeBoolean(sending);
    for (long value : new long[] {position, timeMicros, scn, transactions, rows}) {
      out.writeLong(value);
    }
    out.writeString(table);
    out.writeString(key);
    out.writeString(message);
    out.writeInt(firstPart);
    out.writeInt(endPart);
    out.writeInt(triedPart);
    out.writeEnum(List.of(Request.values()).indexOf(request));
  }

  static ParkedAtRouter read(Decoder in) throws IOException {
    return new ParkedAtRouter(
        in.readLong(),
        AvroValues.readString(in),
        AvroValues.readString(in),
        in.readBoolean(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        AvroValues.readString(in),
        AvroValues.readString(in),
        AvroValues.readString(in),
        in.readInt(),
        in.readInt(),
        in.readInt(),
        Request.values()[in.readEnum()]);
  }
}
