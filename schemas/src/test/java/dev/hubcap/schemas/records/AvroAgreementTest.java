package dev.hubcap.schemas.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.registry.MemorySchemaRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

/** The hand-written codecs agree, field by field, with what Avro makes of the .avsc files. */
class AvroAgreementTest {
  private final MemorySchemaRegistry registry = new MemorySchemaRegistry();
  private final List<Chunk> whole = Samples.cut(Chunk.TARGET_BYTES, Samples.EVERY_KIND);

  @Test
  void capturedAndRoutedChangesOfEveryKind() throws Exception {
    Chunk heartbeat = new Chunk(new Commit(1, 2, 3), null, 0, true, 0, Changes.NONE);

    assertThat(Samples.EVERY_KIND.stream().<Class<?>>map(Change::getClass))
        .contains(Change.class.getPermittedSubclasses());
    assertAgreed(
        CaptureRecord.FORMAT, new CaptureRecord("s1", -5, 6, List.of(whole.get(0), heartbeat)));
    assertAgreed(
        RoutedRecord.FORMAT,
        new RoutedRecord("s1", Tag.ofBit(70), 6, List.of(new RoutedChunk(7, whole.get(0)))));
    assertAgreed(
        RoutedRecord.FORMAT,
        new RoutedRecord("hub", null, 6, List.of(new RoutedChunk(7, heartbeat))));
  }

  @Test
  void fragmentsJoinToOneItemOfTheArray() throws Exception {
    Change large = new Change.RowChange(1, null, Row.ofText("x".repeat(500)));
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (Chunk chunk : Samples.cut(100, List.of(large))) {
      GenericRecord record =
          generic(CaptureRecord.FORMAT, new CaptureRecord("s1", 1, 2, List.of(chunk)));
      for (Object fragment :
          (List<?>) ((GenericRecord) ((List<?>) record.get("chunks")).get(0)).get("changes")) {
        joined.writeBytes(bytes((ByteBuffer) ((GenericRecord) fragment).get("part")));
      }
    }
    Schema item =
        CaptureRecord.FORMAT
            .schema()
            .getField("chunks")
            .schema()
            .getElementType()
            .getField("changes")
            .schema()
            .getElementType();

    assertSame(
        "joined",
        new GenericDatumReader<>(item)
            .read(null, DecoderFactory.get().binaryDecoder(joined.toByteArray(), null)),
        large);
  }

  @Test
  void whateverAvroWritesOfTheRoutersCommandsAndReports() throws Exception {
    assertAgreedOnRandomData(RouterCommand.FORMAT);
    assertAgreedOnRandomData(RouterState.FORMAT);
  }

  private <T> void assertAgreedOnRandomData(RecordFormat<T> format) throws Exception {
    for (Object datum : new RandomData(format.schema(), 50, 1L)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      new GenericDatumWriter<>(format.schema())
          .write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
      T read = format.read(DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
      assertSame(format.schema().getName(), datum, read);
      assertAgreed(format, read);
    }
  }

  private <T> void assertAgreed(RecordFormat<T> format, T value) throws Exception {
    WireCodec<T> codec = new WireCodec<>(format, registry);
    assertSame(format.schema().getName(), generic(format, value), value);
    assertThat(codec.decode(codec.encode("topic", value))).isEqualTo(value);
  }

  private <T> GenericRecord generic(RecordFormat<T> format, T value) throws IOException {
    byte[] wire = new WireCodec<>(format, registry).encode("topic", value);
    assertThat(wire[0]).isZero();
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(wire, 5, wire.length - 5, null);
    GenericRecord record =
        new GenericDatumReader<GenericRecord>(registry.schema(ByteBuffer.wrap(wire).getInt(1)))
            .read(null, in);
    assertThat(in.isEnd()).isTrue();
    return record;
  }

  private static void assertSame(String path, Object avro, Object ours)
      throws ReflectiveOperationException {
    if (avro instanceof GenericRecord record) {
      for (Schema.Field field : record.getSchema().getFields()) {
        assertSame(
            path + "." + field.name(), record.get(field.pos()), property(ours, field.name()));
      }
    } else if (avro instanceof List<?> items) {
      List<?> own =
          ours instanceof Row row
              ? IntStream.range(0, row.size()).mapToObj(row::value).toList()
              : (List<?>) ours;
      assertThat(own).as(path).hasSameSizeAs(items);
      for (int index = 0; index < items.size(); index++) {
        assertSame(path + "." + index, items.get(index), own.get(index));
      }
    } else if (avro instanceof ByteBuffer buffer) {
      assertThat(ours)
          .as(path)
          .isEqualTo(ours instanceof Tag ? Tag.ofBytes(bytes(buffer)) : bytes(buffer));
    } else {
      assertThat(String.valueOf(ours)).as(path).isEqualTo(String.valueOf(avro));
    }
  }

  private static Object property(Object ours, String name) throws ReflectiveOperationException {
    if (ours instanceof Chunk chunk) {
      if (name.equals("user")) {
        return chunk.commit().user();
      }
      Map<String, Object> flattened =
          Map.of(
              "position", chunk.commit().position(),
              "transactionId", chunk.commit().transactionId(),
              "commitTime", chunk.commit().timeMicros(),
              "changes", new ChangeReader().read(chunk));
      if (flattened.containsKey(name)) {
        return flattened.get(name);
      }
    }
    return ours instanceof RouterCommand && name.equals("action")
        ? ours
        : ours.getClass().getMethod(name).invoke(ours);
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }
}
