package dev.hubcap.schemas.records;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** What the router keeps between records, and reports. RouterState.avsc explains each field. */
public record RouterState(
    long scn, @Nullable String sending, long commandOffset, List<MemberState> members) {
  public static final RouterState EMPTY = new RouterState(0, null, -1, List.of());
  public static final RecordFormat<RouterState> FORMAT =
      new RecordFormat<>("RouterState", RouterState::write, RouterState::read);

  public Optional<MemberState> member(String node) {
    return members.stream().filter(member -> member.node().equals(node)).findFirst();
  }

  private static void write(Encoder out, RouterState state) throws IOException {
    out.writeLong(state.scn);
    AvroValues.writeOptional(out, state.sending, Encoder::writeString);
    out.writeLong(state.commandOffset);
    AvroValues.writeList(out, state.members, (encoder, member) -> member.write(encoder));
  }

  private static RouterState read(Decoder in) throws IOException {
    return new RouterState(
        in.readLong(),
        AvroValues.readOptional(in, AvroValues::readString),
        in.readLong(),
        AvroValues.readList(in, MemberState::read));
  }
}
