package dev.hubcap.miner.replay;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.hubcap.databases.replay.TablePast;
import dev.hubcap.miner.History;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.archive.Disk;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * The agreed tables at one SCN, as an Avro file of the changes that make them in an empty database.
 * Its name holds the checksum of all its bytes, which is checked before any of them is believed.
 */
public final class BaselineFile {
  static final String DIRECTORY = "baselines";
  static final String FORMAT = "1";
  static final String FORMAT_KEY = "hubcap.baseline.format";
  static final String CONTENTS_KEY = "hubcap.baseline";
  static final ObjectMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  private static final Pattern NAME = Pattern.compile("baseline-(\\d{1,18})-([0-9a-f]{8})\\.avro");

  private final Path path;
  private final long scn;
  private final long checksum;
  private @Nullable Contents contents;

  /** The changes name tables by their places here, and each has its past at the same place. */
  record Contents(
      Identity identity,
      long scn,
      long takenMicros,
      List<TableVersion> tables,
      List<TablePast> pasts,
      List<String> droppedTables) {}

  BaselineFile(Path path) {
    Matcher name = NAME.matcher(String.valueOf(path.getFileName()));
    if (!name.matches()) {
      throw new HistoryException(
          "%s is not named as a baseline is. Give it back its name, or move it away."
              .formatted(path));
    }
    this.path = path;
    this.scn = Long.parseLong(name.group(1));
    this.checksum = Long.parseLong(name.group(2), 16);
  }

  /** An archive's baselines, the newest first. */
  public static List<BaselineFile> in(Path archive) {
    Path directory = archive.resolve(DIRECTORY);
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).matches("(?s)[^.].*\\.avro"))
          .map(BaselineFile::new)
          .sorted(Comparator.comparingLong(BaselineFile::scn).reversed())
          .toList();
    } catch (IOException e) {
      throw Disk.failure("read", directory, e);
    }
  }

  static String name(long scn, long checksum) {
    return String.format(Locale.ROOT, "baseline-%012d-%08x.avro", scn, checksum);
  }

  public Path path() {
    return path;
  }

  public long scn() {
    return scn;
  }

  Identity identity() {
    return contents().identity();
  }

  long takenMicros() {
    return contents().takenMicros();
  }

  List<TableVersion> tables() {
    return contents().tables();
  }

  List<TablePast> pasts() {
    return contents().pasts();
  }

  List<String> droppedTables() {
    return contents().droppedTables();
  }

  void requireLeadsInto(History history) {
    if (!identity().equals(history.identity())) {
      throw new HistoryException(
          "%s is of deployment %s, and the other files of %s. Keep each one's files in a directory of its own."
              .formatted(path, identity(), history.identity()));
    }
    if (history.held().first() > scn + 1) {
      throw new HistoryException(
          "The archive lacks %s, which follows %s. Put the missing files back, or take a new baseline."
              .formatted(new ScnRange(scn + 1, history.held().first() - 1), path));
    }
  }

  void forEach(Consumer<Change> reader) {
    contents();
    try (DataFileStream<Change> changes = open()) {
      while (changes.hasNext()) {
        reader.accept(changes.next());
      }
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
  }

  private Contents contents() {
    if (contents == null) {
      try {
        contents = check();
      } catch (IOException e) {
        throw Disk.failure("read", path, e);
      }
    }
    return contents;
  }

  private Contents check() throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      if (Disk.checksum(file, 0) != checksum) {
        throw new HistoryException(
            "%s is cut short or damaged: it fails its checksum. Copy it again, or move it away to begin from an older baseline."
                .formatted(path));
      }
    }
    try (DataFileStream<Change> changes = open()) {
      if (!FORMAT.equals(changes.getMetaString(FORMAT_KEY))) {
        throw new HistoryException(
            "%s is in a format that this release does not know. Upgrade Hubcap.".formatted(path));
      }
      Contents found = JSON.readValue(changes.getMeta(CONTENTS_KEY), Contents.class);
      if (found.scn() != scn) {
        throw new HistoryException(
            "%s is the baseline of SCN %d. Give it back its name.".formatted(path, found.scn()));
      }
      return found;
    }
  }

  private DataFileStream<Change> open() throws IOException {
    return new DataFileStream<>(
        Files.newInputStream(path),
        new DatumReader<>() {
          @Override
          public void setSchema(Schema schema) {}

          @Override
          public Change read(@Nullable Change reuse, Decoder in) throws IOException {
            return ChangeBytes.readItem(in, Integer.MAX_VALUE);
          }
        });
  }
}
