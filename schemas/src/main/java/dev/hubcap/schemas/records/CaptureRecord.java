package dev.hubcap.schemas.records;

import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * Whole transactions from one node's log, or one chunk of a large one.
 *
 * @param session differs for each connection to the log, so that the chunks of two attempts at a
 *     large transaction are never mixed
 * @param previous the position of the transaction before the first one here
 */
public record CaptureRecord(String origin, long session, long previous, List<Chunk> chunks) {
  public static final RecordFormat<CaptureRecord> FORMAT =
      new RecordFormat<>("CaptureRecord", CaptureRecord::write, CaptureRecord::read);

  public CaptureRecord {
    chunks = List.copyOf(chunks);
    if (chunks.size() != 1 && (chunks.isEmpty() || !chunks.stream().allMatch(Chunk::isWhole))) {
      throw new IllegalArgumentException("A record holds whole transactions, or one chunk.");
    }
  }

  public Chunk lastChunk() {
    return chunks.get(chunks.size() - 1);
  }

  private static void write(Encoder out, CaptureRecord record) throws IOException {
    out.writeString(record.origin);
    out.writeLong(record.session);
    out.writeLong(record.previous);
    AvroValues.writeList(out, record.chunks, (encoder, chunk) -> chunk.write(encoder));
  }

  private static CaptureRecord read(Decoder in) throws IOException {
    return new CaptureRecord(
        AvroValues.readString(in),
        in.readLong(),
        in.readLong(),
        AvroValues.readList(in, Chunk::read));
  }
}
