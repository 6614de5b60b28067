package dev.hubcap.miner.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.MinedChange;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/** The start of a file, up to its first block. */
record Header(Manifest manifest, long bytes) {
  static final int FORMAT = 1;
  static final String FORMAT_KEY = "hubcap.format";

  private static final String MANIFEST_KEY = "hubcap.manifest";
  private static final String CHECKSUM_KEY = "hubcap.checksum";
  private static final int COMPRESSION_LEVEL = 3;
  private static final int BLOCK_BYTES = 256 * 1024;
  private static final byte[] OWN_SCHEMA = Entries.SCHEMA.toString().getBytes(UTF_8);

  /** Deflate is the one codec that every Avro tool must have. */
  static DataFileWriter<MinedChange> newWriter() {
    return new DataFileWriter<>(new Entries.Writer())
        .setCodec(CodecFactory.deflateCodec(COMPRESSION_LEVEL))
        .setSyncInterval(BLOCK_BYTES);
  }

  static byte[] encode(Manifest manifest, byte[] sync) throws IOException {
    byte[] json = manifest.toJson();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<MinedChange> writer = newWriter()) {
      writer
          .setMeta(FORMAT_KEY, FORMAT)
          .setMeta(MANIFEST_KEY, json)
          .setMeta(CHECKSUM_KEY, checksum(OWN_SCHEMA, json, sync))
          .create(Entries.SCHEMA, bytes, sync);
    }
    return bytes.toByteArray();
  }

  /** Avro's own reader would allocate whatever size a damaged header claims. */
  static Header read(Path file, FileChannel channel) throws IOException {
    long size = channel.size();
    InputStream stream = Channels.newInputStream(channel);
    Decoder in = DecoderFactory.get().directBinaryDecoder(stream, null);
    byte[] magic = new byte[DataFileConstants.MAGIC.length];
    in.readFixed(magic);
    if (!Arrays.equals(magic, DataFileConstants.MAGIC)) {
      throw ArchiveFile.damaged(file, "it is not an Avro file");
    }
    Map<String, byte[]> meta = new HashMap<>();
    for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
      meta.put(new String(readBytes(in, size), UTF_8), readBytes(in, size));
    }
    byte[] sync = new byte[DataFileConstants.SYNC_SIZE];
    in.readFixed(sync);
    requireFormat(file, text(meta, FORMAT_KEY));
    byte[] json = meta.get(MANIFEST_KEY);
    byte[] schema = meta.get(DataFileConstants.SCHEMA);
    if (json == null
        || schema == null
        || !checksum(schema, json, sync).equals(text(meta, CHECKSUM_KEY))
        || !text(meta, DataFileConstants.CODEC).equals(DataFileConstants.DEFLATE_CODEC)) {
      throw ArchiveFile.damaged(file, "its header fails its checksum");
    }
    if (!Arrays.equals(schema, OWN_SCHEMA)
        && !Entries.canRead(new Schema.Parser().parse(new String(schema, UTF_8)))) {
      throw new HistoryException(
          "%s has records of a form that this release does not know. Upgrade Hubcap."
              .formatted(file));
    }
    return new Header(Manifest.fromJson(json), channel.position());
  }

  private static void requireFormat(Path file, String format) {
    if (!format.matches("[1-9][0-9]{0,5}")) {
      throw ArchiveFile.damaged(file, "it lacks Hubcap's format number");
    }
    if (Integer.parseInt(format) > FORMAT) {
      throw new HistoryException(
          "%s is in archive format %s, and this release reads format %d. Upgrade Hubcap."
              .formatted(file, format, FORMAT));
    }
  }

  private static byte[] readBytes(Decoder in, long limit) throws IOException {
    long length = in.readLong();
    if (length < 0 || length > Math.min(limit, Integer.MAX_VALUE)) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  private static String text(Map<String, byte[]> meta, String key) {
    return new String(meta.getOrDefault(key, new byte[0]), UTF_8);
  }

  private static String checksum(byte[]... parts) {
    CRC32C sum = new CRC32C();
    Arrays.stream(parts).forEach(sum::update);
    return Long.toHexString(sum.getValue());
  }
}
