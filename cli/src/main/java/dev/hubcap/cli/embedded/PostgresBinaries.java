package dev.hubcap.cli.embedded;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.kafka.common.utils.Utils;
import org.tukaani.xz.XZInputStream;

/**
 * Unpacks a zonky binaries jar, once for each user and version. The copy is kept in the temporary
 * directory because root's server runs as another user, who cannot enter root's home.
 */
final class PostgresBinaries {
  private static final Set<PosixFilePermission> EXECUTABLE =
      PosixFilePermissions.fromString("rwxr-xr-x");
  private static final Set<PosixFilePermission> READABLE =
      PosixFilePermissions.fromString("rw-r--r--");
  private static final String CONTENTS = "contents.txt";

  private PostgresBinaries() {}

  /** The jar that the build put on the class path for this platform. */
  static Path bundledArchive() {
    String os = System.getProperty("os.name");
    String arch = System.getProperty("os.arch");
    String name =
        "/postgres-%s-%s.txz"
            .formatted(
                os.startsWith("Mac") ? "darwin" : "linux",
                arch.equals("aarch64") ? "arm_64" : "x86_64");
    URL resource = PostgresBinaries.class.getResource(name);
    if (resource == null || os.startsWith("Windows")) {
      throw new StartupException(
          "This build has no embedded PostgreSQL for %s on %s.".formatted(os, arch));
    }
    try {
      return Path.of(((JarURLConnection) resource.openConnection()).getJarFileURL().toURI());
    } catch (IOException | URISyntaxException e) {
      throw StartupException.because("Cannot read " + resource, e);
    }
  }

  /**
   * Returns the directory with {@code initdb} and {@code postgres}. The monitor keeps out other
   * threads, and the file lock other processes.
   */
  static synchronized Path unpack(Path archive) throws IOException {
    Path cache = ownCache();
    try (ZipFile jar = new ZipFile(archive.toFile());
        FileChannel lock = FileChannel.open(cache.resolve("lock"), CREATE, WRITE)) {
      lock.lock();
      ZipEntry packed =
          jar.stream()
              .filter(entry -> entry.getName().endsWith(".txz"))
              .findFirst()
              .orElseThrow(() -> new IOException(archive + " holds no PostgreSQL binaries"));
      Path home = cache.resolve("%08x-%d".formatted(packed.getCrc(), packed.getSize()));
      if (!isWhole(home)) {
        Path staging = cache.resolve("unpacking");
        Utils.delete(staging.toFile());
        extract(jar.getInputStream(packed), staging);
        Utils.delete(home.toFile());
        Files.move(staging, home, ATOMIC_MOVE);
      }
      return home.resolve("bin");
    }
  }

  /** Programs are run from here, so nobody else may have been able to put any in. */
  private static Path ownCache() throws IOException {
    long uid = ServerAccount.processUid();
    Path cache =
        Path.of(System.getProperty("java.io.tmpdir"), "hubcap-postgres-" + uid).toAbsolutePath();
    try {
      Files.createDirectory(cache, PosixFilePermissions.asFileAttribute(EXECUTABLE));
    } catch (FileAlreadyExistsException e) {
      PosixFileAttributes found =
          Files.readAttributes(cache, PosixFileAttributes.class, NOFOLLOW_LINKS);
      if (!found.isDirectory()
          || (int) Files.getAttribute(cache, "unix:uid", NOFOLLOW_LINKS) != (int) uid
          || found.permissions().contains(GROUP_WRITE)
          || found.permissions().contains(OTHERS_WRITE)) {
        throw new StartupException(
            ("Another user can change %s, so PostgreSQL will not be run from it. Remove it, or set"
                    + " HUBCAP_JAVA_OPTS=-Djava.io.tmpdir=DIR.")
                .formatted(cache),
            e);
      }
    }
    return Files.setPosixFilePermissions(cache, EXECUTABLE);
  }

  /** Cleaners of the temporary directory remove files one by one, as each grows old. */
  private static boolean isWhole(Path home) throws IOException {
    Path contents = home.resolve(CONTENTS);
    return Files.exists(contents)
        && Files.readAllLines(contents).stream().map(home::resolve).allMatch(Files::exists);
  }

  private static void extract(InputStream packed, Path home) throws IOException {
    List<String> contents = new ArrayList<>();
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(packed)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path file = entry.resolveIn(home);
        if (entry.isDirectory()) {
          continue;
        }
        Files.createDirectories(file.getParent());
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
        } else if (entry.isLink()) {
          Files.createLink(file, home.resolve(entry.getLinkName()));
        } else {
          Files.copy(tar, file);
          Files.setPosixFilePermissions(
              file, (entry.getMode() & 0100) == 0 ? READABLE : EXECUTABLE);
        }
        contents.add(home.relativize(file).toString());
      }
    }
    // Whatever the umask, the server's account must be able to enter.
    try (Stream<Path> files = Files.walk(home)) {
      for (Path dir : files.filter(file -> Files.isDirectory(file, NOFOLLOW_LINKS)).toList()) {
        Files.setPosixFilePermissions(dir, EXECUTABLE);
      }
    }
    Files.write(home.resolve(CONTENTS), contents);
  }
}
