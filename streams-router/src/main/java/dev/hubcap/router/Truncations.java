package dev.hubcap.router;

import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * How often a table was emptied. A window entry that counts fewer is empty, so that a truncation
 * need not visit the rows of a node that is far behind.
 */
record Truncations(long count, Stamp last, Broadcasts sent) {
  static final Truncations NONE = new Truncations(0, new Stamp(-1, 0, 0), Broadcasts.NONE);

  /** Dropping a table empties it too, and is later than any write to it. */
  static final long DROP_TIME = Long.MAX_VALUE;

  boolean isDrop() {
    return last.timeMicros() == DROP_TIME;
  }

  Truncations plus(Stamp stamp, Member origin) {
    return new Truncations(count + 1, stamp, sent.plus(stamp.scn(), origin));
  }

  /** Whether the node may still hold rows that are gone. */
  boolean areAheadOf(Member member) {
    return sent.lastTo(member) > member.marker;
  }

  void write(Encoder out) throws IOException {
    out.writeLong(count);
    last.write(out);
    sent.write(out);
  }

  static Truncations read(Decoder in) throws IOException {
    return new Truncations(in.readLong(), Stamp.read(in), Broadcasts.read(in));
  }
}
