package dev.hubcap.miner.archive;

import static dev.hubcap.miner.Samples.DICTIONARY;
import static dev.hubcap.miner.Samples.ORDERS;
import static dev.hubcap.miner.Samples.SALES;
import static dev.hubcap.miner.Samples.all;
import static dev.hubcap.miner.Samples.at;
import static dev.hubcap.miner.Samples.conflict;
import static dev.hubcap.miner.Samples.minute;
import static dev.hubcap.miner.Samples.order;
import static dev.hubcap.miner.Samples.rename;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.miner.History;
import dev.hubcap.miner.MemoryHistory;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.Commit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files outlive releases, and are opened by others' tools. */
class ArchiveFormatTest {
  private static final List<MinedChange> EVERY_KIND =
      List.of(
          MinedChange.of(
              new Transaction(1, "hub", null, Tag.ofBit(7), new Commit(9, 8, minute(0))),
              "anna",
              new Change.RowChange(0, order(1, "1.00"), order(1, null), List.of(1), List.of()),
              DICTIONARY::get),
          at(1, conflict(1)),
          at(2, new Change.Truncate(List.of(0, 2), true)),
          at(3, rename()),
          at(4, new Change.Correction(1, Row.ofText("1"), null, null)),
          at(5, new Change.RowChange(3, null, Row.ofText("paid", "ü"))));

  @TempDir Path dir;

  @Test
  void filesOfFormatOneStayReadable() throws Exception {
    History kept = ArchiveHistory.open(Path.of(getClass().getResource("format-1").toURI()));
    assertThat(all(kept.read(Span.ALL))).isEqualTo(EVERY_KIND);
    assertThat(kept.identity()).isEqualTo(MemoryHistory.SHOP);
    assertThat(kept.renames().namesOf(SALES)).contains(ORDERS.name());
  }

  @Test
  void avrosOwnReaderOpensAFile() throws IOException {
    try (DataFileReader<GenericRecord> avro =
        new DataFileReader<>(write().toFile(), new GenericDatumReader<>())) {
      assertThat(avro.getMetaString("avro.codec")).isEqualTo("deflate");
      assertThat(avro.getMetaString("hubcap.manifest")).contains("numeric(9,2)", "journal-1");
      List<GenericRecord> records = new ArrayList<>();
      avro.forEach(records::add);
      assertThat(records)
          .map(record -> ((GenericRecord) record.get("change")).getSchema().getName())
          .containsExactly("RowChange", "Conflict", "Truncate", "Ddl", "Correction", "RowChange");
      assertThat(records.get(0).toString())
          .contains("\"origin\": \"hub\"", "\"user\": \"anna\"", "[\"1\", \"1.00\", null]");
    }
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Path file = write();
    try (DataFileWriter<GenericRecord> newer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      newer.setMeta(Header.FORMAT_KEY, Header.FORMAT + 1).create(Entries.SCHEMA, file.toFile());
    }
    assertThatThrownBy(() -> ArchiveHistory.open(dir).read(Span.ALL))
        .hasMessageContainingAll(file.toString(), "format 2", "Upgrade Hubcap");
    assertThatThrownBy(() -> Archiver.open(dir)).hasMessageContaining("Upgrade Hubcap");
  }

  private Path write() {
    try (Archiver archiver = Archiver.open(dir)) {
      archiver.append(MemoryHistory.of(EVERY_KIND), written -> {});
    }
    assertThat(all(ArchiveHistory.open(dir).read(Span.ALL))).isEqualTo(EVERY_KIND);
    return FileList.of(dir).oldest().path();
  }
}
