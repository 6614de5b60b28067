package dev.hubcap.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RowKeys;
import dev.hubcap.schemas.TableVersion;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A table version, with what the router works out from it once. */
final class RoutedTable {
  private static final int HASH_BYTES = 12;

  final int id;
  final TableVersion version;
  final RowKeys keys;
  private final byte[] rowPrefix;
  private final Map<Integer, int[]> places = new HashMap<>();

  RoutedTable(int id, TableVersion version) {
    this.id = id;
    this.version = version;
    this.keys = new RowKeys(version);
    this.rowPrefix =
        hash(
            'W',
            Stream.concat(
                Stream.of(version.id()),
                Arrays.stream(version.keyPlaces()).mapToObj(version.columnIds()::get)));
  }

  int width() {
    return version.columns().size();
  }

  /** Names a row in the window, the same for all versions of the table that have this key. */
  WindowKey windowKey(Row key) {
    Row identity = keys.identity(key);
    ByteBuffer bytes =
        ByteBuffer.allocate(
                rowPrefix.length + (int) identity.byteCount() + identity.size() * Integer.BYTES)
            .put(rowPrefix);
    for (int column = 0; column < identity.size(); column++) {
      byte[] value = identity.value(column);
      bytes.putInt(value == null ? -1 : value.length).put(value == null ? new byte[0] : value);
    }
    return new WindowKey(bytes.array());
  }

  WindowKey windowKeyOf(Row row) {
    return windowKey(keys.keyOf(row));
  }

  byte[] truncationsKey() {
    return hash('T', Stream.of(version.id()));
  }

  /** For each of the given table's columns, its place here, or -1. Nobody changes the array. */
  int[] placesOf(RoutedTable other) {
    return places.computeIfAbsent(other.id, unused -> version.placesOf(other.version));
  }

  boolean hasAllColumnsOf(RoutedTable other) {
    return Arrays.stream(placesOf(other)).allMatch(place -> place >= 0);
  }

  private static byte[] hash(char kind, Stream<String> names) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(names.collect(joining("\0")).getBytes(UTF_8));
      return ByteBuffer.allocate(1 + HASH_BYTES)
          .put((byte) kind)
          .put(digest, 0, HASH_BYTES)
          .array();
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256.", e);
    }
  }
}
