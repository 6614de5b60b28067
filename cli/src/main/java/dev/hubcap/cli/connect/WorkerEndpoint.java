package dev.hubcap.cli.connect;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;

/**
 * Where an embedded worker listens, and the token that it wants for changes. Other commands learn
 * both from a file in the data directory that only its owner can read.
 */
public record WorkerEndpoint(URI url, String token) {
  private static final String FILE = "connect-worker";

  /** The name under which Connect records what this worker runs. Each start has a new port. */
  public String workerId() {
    return url.getAuthority();
  }

  /** Replaces the file in one step, so that a reader never sees half of it. */
  public void publishIn(Path dataDir) throws IOException {
    Path staging = Files.createDirectories(dataDir).resolve(FILE + ".new");
    Files.deleteIfExists(staging);
    Files.createFile(
        staging,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.write(staging, List.of(url.toString(), token));
    Files.move(staging, dataDir.resolve(FILE), ATOMIC_MOVE);
  }

  /** Removes the file, unless a later worker has replaced it. */
  public void withdrawFrom(Path dataDir) throws IOException {
    if (readFrom(dataDir).equals(Optional.of(this))) {
      Files.deleteIfExists(dataDir.resolve(FILE));
    }
  }

  static Optional<WorkerEndpoint> readFrom(Path dataDir) throws IOException {
    try {
      List<String> lines = Files.readAllLines(dataDir.resolve(FILE));
      // A power cut can leave the file empty, and then no worker is running either.
      return lines.size() == 2
          ? Optional.of(new WorkerEndpoint(new URI(lines.get(0)), lines.get(1)))
          : Optional.empty();
    } catch (NoSuchFileException | URISyntaxException noWorker) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
