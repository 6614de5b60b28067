package dev.hubcap.databases.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.databases.NodeException;
import dev.hubcap.schemas.TableName;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;

/** Saves rows that a copy is about to overwrite, as one CSV file for each table. */
final class SavedCopies {
  private final Session spoke;
  private final Path directory;
  private long rows;

  SavedCopies(Session spoke, Path directory) {
    this.spoke = spoke;
    this.directory = directory;
  }

  long rows() {
    return rows;
  }

  /** They are on disk when this returns. */
  void save(TableName table, String query) {
    if (!spoke.holds("EXISTS (" + query + ")")) {
      return;
    }
    Path file = directory.resolve(URLEncoder.encode(table.toString(), UTF_8) + ".csv");
    try {
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      try (FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
        rows += spoke.copier().copyOut("COPY (" + query + ") TO STDOUT (FORMAT csv, HEADER)", out);
        out.flush();
        channel.force(true);
      }
    } catch (SQLException e) {
      throw spoke.failure(e);
    } catch (IOException e) {
      throw NodeException.refused(
          "Cannot save rows of node %s in %s, so none were overwritten: %s"
              .formatted(spoke.node(), file, e));
    }
  }
}
