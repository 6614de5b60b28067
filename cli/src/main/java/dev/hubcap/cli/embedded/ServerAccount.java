package dev.hubcap.cli.embedded;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The user that PostgreSQL runs as: this process's own, or {@code nobody} in place of root, whom
 * PostgreSQL refuses. It takes no privilege that containers commonly withhold.
 */
final class ServerAccount {
  private static final String UNPRIVILEGED = "nobody";
  private static final List<List<String>> WAYS_TO_SWITCH =
      List.of(
          List.of("setpriv", "--reuid=" + UNPRIVILEGED, "--regid=65534", "--clear-groups"),
          List.of("su", "-s", "/bin/sh", UNPRIVILEGED, "--", "-c", "exec \"$@\"", "sh"));

  private final List<String> switchUser;

  /**
   * A directory as the account sees it.
   *
   * @param launcher what to put before a command to run it as the account
   * @param path the name under which that command finds the directory
   */
  record View(List<String> launcher, String path) {}

  private ServerAccount(List<String> switchUser) {
    this.switchUser = switchUser;
  }

  static ServerAccount find() throws IOException {
    if (processUid() != 0) {
      return new ServerAccount(List.of());
    }
    return WAYS_TO_SWITCH.stream()
        .filter(way -> succeeds(way, "true"))
        .findFirst()
        .map(ServerAccount::new)
        .orElseThrow(
            () ->
                new StartupException(
                    "PostgreSQL does not run as root, and neither setpriv nor su could switch to"
                        + " the user nobody. Run Hubcap as an ordinary user."));
  }

  /** Read off a new file, because the JDK reports 0 for a user who is not in /etc/passwd. */
  static long processUid() throws IOException {
    Path probe = Files.createTempFile("hubcap", null);
    try {
      return Integer.toUnsignedLong((int) Files.getAttribute(probe, "unix:uid"));
    } finally {
      Files.delete(probe);
    }
  }

  void takeOwnership(Path file) throws IOException {
    if (!switchUser.isEmpty()) {
      Files.setOwner(
          file,
          file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED));
    }
  }

  /**
   * Where a private parent such as /root bars the way to {@code dir}, root opens it and the command
   * reaches it through the inherited descriptor. No parent's permissions change.
   */
  View view(Path dir) {
    if (switchUser.isEmpty() || succeeds(switchUser, "test", "-x", dir.toString())) {
      return new View(switchUser, dir.toString());
    }
    List<String> launcher =
        new ArrayList<>(List.of("/bin/sh", "-c", "exec \"$@\" 7<\"$0\"", dir.toString()));
    launcher.addAll(switchUser);
    return new View(launcher, "/proc/self/fd/7");
  }

  private static boolean succeeds(List<String> launcher, String... arguments) {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(List.of(arguments));
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(new File("/"))
              .redirectErrorStream(true)
              .redirectOutput(Redirect.DISCARD)
              .start();
      process.getOutputStream().close();
      return process.onExit().join().exitValue() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
