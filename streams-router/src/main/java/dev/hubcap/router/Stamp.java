package dev.hubcap.router;

import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** Which member wrote a column, at what time by its own clock, and under which SCN. */
record Stamp(int member, long timeMicros, long scn) {
  void write(Encoder out) throws IOException {
    out.writeInt(member);
    out.writeLong(timeMicros);
    out.writeLong(scn);
  }

  static Stamp read(Decoder in) throws IOException {
    return new Stamp(in.readInt(), in.readLong(), in.readLong());
  }
}
