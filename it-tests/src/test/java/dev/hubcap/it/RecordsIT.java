package dev.hubcap.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.it.harness.Cluster;
import dev.hubcap.it.harness.TopicTap;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another program can read the topics with plain Avro and the registry's REST API. */
class RecordsIT {
  private final Cluster cluster = Cluster.shared();
  private final HttpClient http = HttpClient.newHttpClient();

  @ParameterizedTest
  @CsvSource({"hub,", "s2,02"})
  void aChangeIsAvroInTheConfluentWireFormatWithPlainHeaders(String origin, String tag)
      throws Exception {
    String table = "wire_" + origin;
    cluster.get("hub").execute("CREATE TABLE " + table + " (id int PRIMARY KEY, name text)");
    cluster.settle();
    try (TopicTap tap = new TopicTap(cluster)) {
      Map<String, Long> starts =
          Stream.of("capture." + origin, "apply.s1", "journal")
              .collect(Collectors.toMap(topic -> topic, tap::end));
      cluster.get(origin).execute("INSERT INTO " + table + " VALUES (51, 'Chán')");
      cluster.settle();

      for (String topic : starts.keySet()) {
        int found = 0;
        for (ConsumerRecord<byte[], byte[]> record : tap.read(topic, starts.get(topic))) {
          for (GenericRecord item : records(decode(record).get("chunks"))) {
            boolean routed = item.hasField("scn");
            for (GenericRecord change :
                records((routed ? (GenericRecord) item.get("chunk") : item).get("changes"))) {
              if (change.getSchema().getName().equals("RowChange")) {
                found++;
                assertThat(schema((int) change.get("table")).getProp("hubcap.table"))
                    .isEqualTo(table);
                assertThat(
                        ((List<?>) change.get("after"))
                            .stream().map(value -> UTF_8.decode((ByteBuffer) value).toString()))
                    .containsExactly("51", "Chán");
                assertThat(header(record, "origin")).isEqualTo(origin);
                if (routed) {
                  assertThat(header(record, "tag")).isEqualTo(tag);
                  assertThat(header(record, "scn")).isEqualTo(item.get("scn").toString());
                }
              }
            }
          }
        }
        assertThat(found).as(topic).isOne();
      }
    }
  }

  private GenericRecord decode(ConsumerRecord<byte[], byte[]> record) throws Exception {
    ByteBuffer value = ByteBuffer.wrap(record.value());
    assertThat(value.get()).isZero();
    int id = value.getInt();
    assertThat(
            registry("/subjects/" + record.topic() + "-value/versions/latest").path("id").asInt())
        .isEqualTo(id);
    BinaryDecoder in =
        DecoderFactory.get().binaryDecoder(record.value(), 5, value.remaining(), null);
    GenericRecord datum = new GenericDatumReader<GenericRecord>(schema(id)).read(null, in);
    assertThat(in.isEnd()).isTrue();
    return datum;
  }

  private Schema schema(int id) throws Exception {
    return new Schema.Parser().parse(registry("/schemas/ids/" + id).path("schema").asText());
  }

  private JsonNode registry(String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(Endpoints.http(cluster.deployment()).resolve(path)).build();
    return new ObjectMapper()
        .readTree(http.send(request, HttpResponse.BodyHandlers.ofString()).body());
  }

  private static List<GenericRecord> records(Object array) {
    return ((List<?>) array).stream().map(GenericRecord.class::cast).toList();
  }

  private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
    byte[] value = record.headers().lastHeader(name).value();
    return value == null ? null : new String(value, UTF_8);
  }
}
