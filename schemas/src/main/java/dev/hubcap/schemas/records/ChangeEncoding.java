package dev.hubcap.schemas.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Row;
import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The items of a chunk's array of changes. The numbers are places in Chunk.avsc's union. */
final class ChangeEncoding {
  static final int FRAGMENT = 3;
  static final int MARKER = 6;
  private static final int ROW_CHANGE = 0;
  private static final int TRUNCATE = 1;
  private static final int DDL = 2;
  private static final int CORRECTION = 4;
  private static final int ROW_REPORT = 5;

  private static final int COPYING = 7;
  private static final int CONFLICT = 8;
  private static final int ASK = 9;

  private static final List<Change.Reason> REASONS = List.of(Change.Reason.values());

  private ChangeEncoding() {}

  static void write(Encoder out, Change change) throws IOException {
    if (change instanceof Change.RowChange row) {
      out.writeIndex(ROW_CHANGE);
      out.writeInt(row.table());
      RowEncoding.writeOptional(out, row.before());
      RowEncoding.writeOptional(out, row.after());
      AvroValues.writeList(out, row.additive(), Encoder::writeInt);
      AvroValues.writeList(
          out,
          row.groups(),
          (encoder, group) -> AvroValues.writeList(encoder, group, Encoder::writeInt));
    } else if (change instanceof Change.Truncate truncate) {
      out.writeIndex(TRUNCATE);
      AvroValues.writeList(out, truncate.tables(), Encoder::writeInt);
      out.writeBoolean(truncate.restartIdentity());
    } else if (change instanceof Change.Ddl ddl) {
      out.writeIndex(DDL);
      out.writeString(ddl.command());
      AvroValues.writeList(
          out,
          ddl.steps(),
          (encoder, step) -> {
            encoder.writeInt(step.table());
            encoder.writeBoolean(step.drops());
            encoder.writeString(step.description());
          });
    } else if (change instanceof Change.Correction correction) {
      out.writeIndex(CORRECTION);
      writeRows(
          out, correction.table(), correction.key(), correction.expected(), correction.agreed());
    } else if (change instanceof Change.RowReport report) {
      out.writeIndex(ROW_REPORT);
      out.writeEnum(REASONS.indexOf(report.reason()));
      writeRows(out, report.table(), report.key(), report.found(), report.wanted());
      out.writeLong(report.scn());
    } else if (change instanceof Change.Ask ask) {
      out.writeIndex(ASK);
      out.writeInt(ask.table());
      RowEncoding.write(out, ask.key());
      out.writeBoolean(ask.defaults());
    } else if (change instanceof Change.Marker marker) {
      out.writeIndex(MARKER);
      out.writeLong(marker.scn());
    } else if (change instanceof Change.Copying copying) {
      out.writeIndex(COPYING);
      out.writeString(copying.node());
      out.writeBoolean(copying.snapshotTaken());
    } else {
      out.writeIndex(CONFLICT);
      writeConflict(out, (Change.Conflict) change);
    }
  }

  /** Reads an item whose union index has been read. No value in it is longer than the limit. */
  static Change read(int kind, Decoder in, long limit) throws IOException {
    return switch (kind) {
      case ROW_CHANGE -> readRowChange(in, limit);
      case TRUNCATE ->
          new Change.Truncate(AvroValues.readList(in, Decoder::readInt), in.readBoolean());
      case DDL ->
          new Change.Ddl(
              AvroValues.readString(in),
              AvroValues.readList(
                  in,
                  step ->
                      new Change.DdlStep(
                          step.readInt(),
                          step.readBoolean(),
                          new String(AvroValues.readBytes(step, limit), UTF_8))));
      case CORRECTION ->
          new Change.Correction(
              in.readInt(),
              RowEncoding.read(in, limit),
              RowEncoding.readOptional(in, limit),
              RowEncoding.readOptional(in, limit));
      case ROW_REPORT ->
          new Change.RowReport(
              readReason(in),
              in.readInt(),
              RowEncoding.read(in, limit),
              RowEncoding.readOptional(in, limit),
              RowEncoding.readOptional(in, limit),
              in.readLong());
      case ASK -> new Change.Ask(in.readInt(), RowEncoding.read(in, limit), in.readBoolean());
      case MARKER -> new Change.Marker(in.readLong());
      case COPYING -> new Change.Copying(AvroValues.readString(in), in.readBoolean());
      case CONFLICT ->
          new Change.Conflict(
              in.readInt(),
              RowEncoding.read(in, limit),
              AvroValues.readString(in),
              AvroValues.readString(in),
              AvroValues.readString(in),
              RowEncoding.readOptional(in, limit),
              RowEncoding.readOptional(in, limit),
              AvroValues.readOptional(in, AvroValues::readString),
              RowEncoding.readOptional(in, limit),
              RowEncoding.readOptional(in, limit));
      default -> throw new IOException("unknown kind of change " + kind);
    };
  }

  private static Change readRowChange(Decoder in, long limit) throws IOException {
    int table = in.readInt();
    Row before = RowEncoding.readOptional(in, limit);
    Row after = RowEncoding.readOptional(in, limit);
    return new Change.RowChange(
        table,
        before,
        before == null || after == null ? after : after.sharingValuesWith(before),
        AvroValues.readList(in, Decoder::readInt),
        AvroValues.readList(in, group -> AvroValues.readList(group, Decoder::readInt)));
  }

  private static void writeRows(
      Encoder out, int table, Row key, @Nullable Row first, @Nullable Row second)
      throws IOException {
    out.writeInt(table);
    RowEncoding.write(out, key);
    RowEncoding.writeOptional(out, first);
    RowEncoding.writeOptional(out, second);
  }

  private static void writeConflict(Encoder out, Change.Conflict conflict) throws IOException {
    out.writeInt(conflict.table());
    RowEncoding.write(out, conflict.key());
    out.writeString(conflict.kind());
    out.writeString(conflict.rule());
    out.writeString(conflict.origin());
    RowEncoding.writeOptional(out, conflict.before());
    RowEncoding.writeOptional(out, conflict.incoming());
    AvroValues.writeOptional(out, conflict.rival(), Encoder::writeString);
    RowEncoding.writeOptional(out, conflict.existing());
    RowEncoding.writeOptional(out, conflict.result());
  }

  private static Change.Reason readReason(Decoder in) throws IOException {
    int reason = in.readEnum();
    if (reason < 0 || reason >= REASONS.size()) {
      throw new IOException("unknown reason " + reason);
    }
    return REASONS.get(reason);
  }
}
