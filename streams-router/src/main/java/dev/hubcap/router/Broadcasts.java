package dev.hubcap.router;

import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * When each node was last sent something that goes to all but its origin. Three numbers do for any
 * number of nodes: only the last origin has not had the last one.
 */
record Broadcasts(long scn, int origin, long scnToOrigin) {
  static final Broadcasts NONE = new Broadcasts(0, -1, 0);

  Broadcasts plus(long nextScn, Member from) {
    return new Broadcasts(nextScn, from.number, lastTo(from));
  }

  long lastTo(Member member) {
    return member.number == origin ? scnToOrigin : scn;
  }

  void write(Encoder out) throws IOException {
    out.writeLong(scn);
    out.writeInt(origin);
    out.writeLong(scnToOrigin);
  }

  static Broadcasts read(Decoder in) throws IOException {
    return new Broadcasts(in.readLong(), in.readInt(), in.readLong());
  }
}
