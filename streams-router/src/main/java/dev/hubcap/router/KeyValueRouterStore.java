package dev.hubcap.router;

import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.CaptureRecord;
import dev.hubcap.schemas.records.RouterState;
import dev.hubcap.schemas.records.WireCodec;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The router's state in a Streams store. Records are kept in the wire format, so each names its own
 * schema. The state record is read first, and so its schema versions the whole store.
 */
final class KeyValueRouterStore implements RouterStore {
  private static final String STATE = "state";

  private final KeyValueStore<String, byte[]> store;
  private final Topics topics;
  private final WireCodec<CaptureRecord> captures;
  private final WireCodec<RouterState> states;

  KeyValueRouterStore(KeyValueStore<String, byte[]> store, Topics topics, SchemaRegistry registry) {
    this.store = store;
    this.topics = topics;
    this.captures = new WireCodec<>(CaptureRecord.FORMAT, registry);
    this.states = new WireCodec<>(RouterState.FORMAT, registry);
  }

  RouterState load() {
    byte[] stored = store.get(STATE);
    return stored == null ? RouterState.EMPTY : states.decode(stored);
  }

  /** Returns the state as stored, which is also its form on the status topic. */
  byte[] save(RouterState state) {
    byte[] encoded = states.encode(topics.status(), state);
    store.put(STATE, encoded);
    return encoded;
  }

  /** Keeps, unread, what a stopped origin goes on sending: its topic may forget it. */
  void hold(String origin, long offset, byte @Nullable [] record) {
    store.put(key("held", origin, offset), record);
  }

  @Override
  public void enqueue(long place, CaptureRecord record) {
    store.put(
        key("queue", record.origin(), place),
        captures.encode(topics.capture(record.origin()), record));
  }

  @Override
  public CaptureRecord queued(String origin, long place) {
    return captures.decode(store.get(key("queue", origin, place)));
  }

  @Override
  public void dequeue(String origin, long place) {
    // Unlike delete, this does not read the old value first.
    store.put(key("queue", origin, place), null);
  }

  @Override
  public void complete(String origin, long position, Completion completion) {
    store.put(
        key("whole", origin, position),
        ByteBuffer.allocate(Long.BYTES + 1)
            .putLong(completion.session())
            .put((byte) (completion.local() ? 1 : 0))
            .array());
  }

  @Override
  public @Nullable Completion completion(String origin, long position) {
    byte[] stored = store.get(key("whole", origin, position));
    return stored == null
        ? null
        : new Completion(ByteBuffer.wrap(stored).getLong(), stored[Long.BYTES] == 1);
  }

  @Override
  public void forgetCompletion(String origin, long position) {
    store.put(key("whole", origin, position), null);
  }

  private static String key(String kind, String origin, long number) {
    return kind + "/" + origin + "/" + HexFormat.of().toHexDigits(number);
  }
}
