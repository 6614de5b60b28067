package dev.hubcap.schemas.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.UnreadableRecordException;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** Bytes that are not a record of this release are refused, and never crash the reader. */
class WireCodecTest {
  private final MemorySchemaRegistry registry = new MemorySchemaRegistry();
  private final WireCodec<CaptureRecord> codec = new WireCodec<>(CaptureRecord.FORMAT, registry);
  private final byte[] good =
      codec.encode(
          "topic",
          new CaptureRecord("s1", 1, 2, Samples.cut(Chunk.TARGET_BYTES, Samples.EVERY_KIND)));

  @Test
  void aRecordThatIsCutShortOrTooLong() {
    for (int length = 0; length < good.length; length++) {
      assertRefused(Arrays.copyOf(good, length), "it is");
    }
    assertRefused(Arrays.copyOf(good, good.length + 1), "bytes follow its end");
  }

  @Test
  void foreignBytes() {
    assertRefused(null, "not in the Confluent wire format");
    assertRefused("{\"id\": 1}".getBytes(UTF_8), "not in the Confluent wire format");
    assertRefused(ByteBuffer.wrap(good).putInt(1, 99).array(), "no schema 99");
  }

  @Test
  void aNewerSchema() {
    String newer = CaptureRecord.FORMAT.schema().toString().replace("\"session\"", "\"stream\"");
    ByteBuffer.wrap(good)
        .putInt(1, registry.register("topic-value", new Schema.Parser().parse(newer)));

    assertRefused(good, "upgrade Hubcap");
  }

  @Test
  void aNewerFormatOfChangesInALog() {
    byte[] bytes = ChangeBytes.encode(Samples.EVERY_KIND);
    assertThat(ChangeBytes.decode(bytes)).isEqualTo(Samples.EVERY_KIND);
    bytes[0]++;

    assertThatThrownBy(() -> ChangeBytes.decode(bytes)).hasMessageContaining("upgrade Hubcap");
  }

  @Test
  void damageRaisesNoOtherException() {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      byte[] damaged = good.clone();
      damaged[5 + random.nextInt(good.length - 5)] = (byte) random.nextInt();
      try {
        codec.decode(damaged).chunks().forEach(new ChangeReader()::read);
      } catch (UnreadableRecordException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  private void assertRefused(byte[] bytes, String reason) {
    assertThatThrownBy(() -> codec.decode(bytes))
        .isInstanceOf(UnreadableRecordException.class)
        .hasMessageContaining(reason);
  }
}
