package dev.hubcap.miner.archive;

import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.records.ChangeBytes;
import dev.hubcap.schemas.records.Commit;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The Avro records of a file: one for each change, which stands by itself. */
final class Entries {
  private static final String CHANGE = "change";

  static final Schema SCHEMA =
      SchemaBuilder.record("ArchivedChange")
          .namespace("dev.hubcap")
          .fields()
          .requiredLong("scn")
          .name("commitTime")
          .type(LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG)))
          .noDefault()
          .requiredLong("transactionId")
          .requiredLong("position")
          .requiredString("origin")
          .optionalBytes("tag")
          .optionalBytes("userTag")
          .optionalString("user")
          .name(CHANGE)
          .type(ChangeBytes.itemSchema())
          .noDefault()
          .endRecord();

  private Entries() {}

  /** Files outlive releases, so those from before a kind of change was added stay readable. */
  static boolean canRead(Schema written) {
    List<String> theirs = parts(written);
    List<String> ours = parts(SCHEMA);
    return theirs.size() <= ours.size() && theirs.equals(ours.subList(0, theirs.size()));
  }

  private static List<String> parts(Schema entry) {
    return entry.getFields().stream()
        .flatMap(
            field ->
                field.name().equals(CHANGE)
                    ? field.schema().getTypes().stream()
                    : Stream.of(field.schema()))
        .map(SchemaNormalization::toParsingForm)
        .toList();
  }

  /** Writes changes. */
  static final class Writer implements DatumWriter<MinedChange> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public void write(MinedChange change, Encoder out) throws IOException {
      Transaction transaction = change.transaction();
      out.writeLong(transaction.scn());
      out.writeLong(transaction.commit().timeMicros());
      out.writeLong(transaction.commit().transactionId());
      out.writeLong(transaction.commit().position());
      out.writeString(transaction.origin());
      writeTag(out, transaction.tag());
      writeTag(out, transaction.userTag());
      out.writeIndex(change.user() == null ? 0 : 1);
      if (change.user() != null) {
        out.writeString(change.user());
      }
      ChangeBytes.writeItem(out, change.change());
    }

    private static void writeTag(Encoder out, @Nullable Tag tag) throws IOException {
      out.writeIndex(tag == null ? 0 : 1);
      if (tag != null) {
        out.writeBytes(tag.bytes());
      }
    }
  }

  /** Reads changes, from bytes whose checksum was right. */
  record Reader(IntFunction<TableVersion> dictionary) implements DatumReader<MinedChange> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public MinedChange read(@Nullable MinedChange reuse, Decoder in) throws IOException {
      long scn = in.readLong();
      long time = in.readLong();
      long id = in.readLong();
      Commit commit = new Commit(in.readLong(), id, time);
      Transaction transaction =
          new Transaction(scn, in.readString(), readTag(in), readTag(in), commit);
      String user = in.readIndex() == 0 ? null : in.readString();
      return MinedChange.of(
          transaction, user, ChangeBytes.readItem(in, Integer.MAX_VALUE), dictionary);
    }

    private static @Nullable Tag readTag(Decoder in) throws IOException {
      if (in.readIndex() == 0) {
        return null;
      }
      byte[] bytes = new byte[in.readInt()];
      in.readFixed(bytes);
      return Tag.ofBytes(bytes);
    }
  }
}
