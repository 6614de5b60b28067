package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.RouterState;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The router's state and its origins' queues on disk. Records are kept in the wire format. The
 * state record is read first, and so its schema versions the whole disk, the window included.
 */
final class RouterStore {
  private static final byte[] STATE = "state".getBytes(UTF_8);

  private final Disk disk;
  private final Topics topics;
  private final WireCodec<CaptureRecord> captures;
  private final WireCodec<RouterState> states;

  /** The attempt at a large transaction that first arrived whole, and whether a user tagged it. */
  record Completion(long session, boolean local) {}

  RouterStore(Disk disk, Topics topics, SchemaRegistry registry) {
    this.disk = disk;
    this.topics = topics;
    this.captures = new WireCodec<>(CaptureRecord.FORMAT, registry);
    this.states = new WireCodec<>(RouterState.FORMAT, registry);
  }

  Disk disk() {
    return disk;
  }

  RouterState load() {
    byte[] stored = disk.get(STATE);
    return stored == null ? RouterState.EMPTY : states.decode(stored);
  }

  /** Returns the state as stored, which is also its form on the status topic. */
  byte[] save(RouterState state) {
    byte[] encoded = states.encode(topics.status(), state);
    disk.put(STATE, encoded);
    return encoded;
  }

  /** Keeps, unread, what a stopped origin goes on sending: its topic may forget it. */
  void hold(String origin, long offset, byte @Nullable [] record) {
    disk.put(key("held", origin, offset), record);
  }

  void enqueue(long place, CaptureRecord record) {
    disk.put(
        key("queue", record.origin(), place),
        captures.encode(topics.capture(record.origin()), record));
  }

  CaptureRecord dequeue(String origin, long place) {
    byte[] key = key("queue", origin, place);
    CaptureRecord record = captures.decode(disk.get(key));
    disk.put(key, null);
    return record;
  }

  void complete(String origin, long position, Completion completion) {
    disk.put(
        key("done", origin, position),
        ByteBuffer.allocate(Long.BYTES + 1)
            .putLong(completion.session())
            .put((byte) (completion.local() ? 1 : 0))
            .array());
  }

  @Nullable Completion completion(String origin, long position) {
    byte[] stored = disk.get(key("done", origin, position));
    return stored == null
        ? null
        : new Completion(ByteBuffer.wrap(stored).getLong(), stored[Long.BYTES] == 1);
  }

  void forgetCompletion(String origin, long position) {
    disk.put(key("done", origin, position), null);
  }

  /** These begin with a small letter, and the window's keys with a capital. */
  private static byte[] key(String kind, String origin, long number) {
    return (kind + "/" + origin + "/" + HexFormat.of().toHexDigits(number)).getBytes(UTF_8);
  }
}
