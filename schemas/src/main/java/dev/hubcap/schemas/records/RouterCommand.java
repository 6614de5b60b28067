package dev.hubcap.schemas.records;

import dev.hubcap.schemas.Tag;
import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** An operator's order to the router. Carrying one out twice does no harm. */
public sealed interface RouterCommand {
  RecordFormat<RouterCommand> FORMAT =
      new RecordFormat<>("RouterCommand", RouterCommand::write, RouterCommand::read);

  String node();

  /** Admits a node, whose capture begins after the position. A member stays as it is. */
  record Join(@Override String node, @Nullable Tag tag, long position) implements RouterCommand {}

  /** Holds back, or lets go, the changes that come from a node. */
  record Propagate(@Override String node, boolean paused) implements RouterCommand {}

  /** Takes a node out for good. What the router already holds of its changes still goes out. */
 record Leave(@Override String node) implements RouterCommand {}

 /** Has the router read the conflict rules again. They hold for every node. */
  record ReloadRules() implements RouterCommand {
    @Override
    public String node() {
      return "";
    }
  }

  private static void write(Encoder out, RouterCommand command) throws IOException {
    out.writeString(command.node());
    if (command instanceof Join join) {
      out.writeIndex(0);
      AvroValues.writeTag(out, join.tag());
      out.writeLong(join.position());
    } else if (command instanceof Propagate propagate) {
      out.writeIndex(1);
      out.writeBoolean(propagate.paused());
    } else {
      out.writeIndex(command instanceof ReloadRules ? 2 : 3);
    }
  }

  private static RouterCommand read(Decoder in) throws IOException {
    String node = AvroValues.readString(in);
    int action = in.readIndex();
    return switch (action) {
      case 0 -> new Join(node, AvroValues.readTag(in), in.readLong());
      case 1 -> new Propagate(node, in.readBoolean());
      case 2 -> new ReloadRules();
      case 3 -> new Leave(node);
 default -> throw new IOException("unknown action " + action);
    };
  }
}
