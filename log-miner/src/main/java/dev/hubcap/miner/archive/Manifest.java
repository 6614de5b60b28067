package dev.hubcap.miner.archive;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.Renames;
import dev.hubcap.schemas.TableVersion;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a file says of itself, as JSON in its Avro metadata. The names of these fields, and of the
 * records within, are part of the format: see ArchiveFormatTest.
 *
 * @param name shows a file that was renamed or copied over another
 * @param archiveFirstScn where the archive's first file began, so that a missing one shows
 * @param latestCommitBefore of all that came before this file, in microseconds
 * @param bodyBytes the size of all blocks, since a file that is cut between two is valid Avro
 * @param bodyChecksum their CRC-32C, since the deflate codec has none
 * @param dictionary the table versions that the file uses, by id
 * @param renames all since the archive began, so that the newest file knows every name
 */
record Manifest(
    Identity identity,
    String name,
    long archiveFirstScn,
    long latestCommitBefore,
    long changes,
    long bodyBytes,
    long bodyChecksum,
    Map<Integer, TableVersion> dictionary,
    List<Renames.Name> renames) {

  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  byte[] toJson() throws IOException {
    return JSON.writeValueAsBytes(this);
  }

  static Manifest fromJson(byte[] json) throws IOException {
    return JSON.readValue(json, Manifest.class);
  }
}
