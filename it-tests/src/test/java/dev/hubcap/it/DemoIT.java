package dev.hubcap.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hubcap.it.harness.HubcapProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code hubcap demo}, in a temporary directory of its own so that leftovers show. */
@EnabledOnOs(OS.LINUX)
class DemoIT {
  private static final Pattern PSQL = Pattern.compile("PGPASSFILE=.* -p (\\d+) .*");

  private static Path temporary;

  private HubcapProcess demo;

  @BeforeAll
  static void createDirectory() throws IOException {
    // Root's servers run as another user, who must reach the programs in here.
    temporary =
        Files.setPosixFilePermissions(
            Files.createTempDirectory("hubcap-demo-it"),
            PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  @AfterEach
  void killWhatAFailureLeft() {
    demo.kill();
  }

  @AfterAll
  static void deleteDirectory() throws IOException {
    Utils.delete(temporary.toFile());
  }

  @Test
  void playsTheTourAndLeavesNothing() throws IOException {
    start("demo");

    assertThat(demo.outcome().succeeded().out())
        .containsSubsequence(
            "hub> INSERT INTO tabone VALUES (51,'Chan')",
            "tag NULL: went to s1, s2; did not go to hub",
            "s1> INSERT",
            "tag 01: went to hub, s2; did not go to s1",
            "s2> INSERT",
            "tag 02: went to hub, s1; did not go to s2",
            "s1> ALTER TABLE tabone ADD address varchar(100)",
            "tag 01: went to hub, s2; did not go to s1",
            "s2> DELETE FROM tabone",
            "$ hubcap mine --table tabone --operation delete --undo",
            "('51', 'Chan', '1 Main Street')",
            "tag NULL: went to s1, s2; did not go to hub",
            "hub> SELECT",
            "51  Chan     1 Main Street",
            "s1> SELECT",
            "51  Chan     1 Main Street",
            "s2> SELECT",
            "51  Chan     1 Main Street",
            "The three tables are equal.");
    assertNothingLeft();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Starting three PostgreSQL", "Starting a Kafka broker"})
  void ctrlCDuringStartUpLeavesNothing(String moment) throws Exception {
    start("demo");
    demo.awaitOutput(moment);

    assertThat(demo.interrupt().failed(1, "Stopped.").out()).doesNotContain("are equal");
    assertNothingLeft();
  }

  @Test
  void staysOnLoopbackWithWaysInThatWork() throws Exception {
    start("demo", "--stay");
    demo.awaitOutput("./hubcap status");
    List<String> ways = PSQL.matcher(demo.out()).results().map(found -> found.group()).toList();
    assertThat(ways).hasSize(3);
    assertThat(processes()).hasSizeGreaterThan(3);
    // The broker, its controller, the worker, the registry and three databases.
    assertThat(listeningAddresses())
        .hasSizeGreaterThanOrEqualTo(7)
        .isSubsetOf("0100007F", "0000000000000000FFFF00000100007F");

    psql(ways.get(1), "INSERT INTO tabone VALUES (54, 'Fox');");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> psql(ways.get(2), "TABLE tabone;").contains("Fox"));
    assertThat(psql(ways.get(0), "TABLE tabone;")).contains("Chan");

    assertThat(demo.interrupt().succeeded().err()).endsWith("Stopping.\n");
    assertNothingLeft();
  }

  private void start(String... arguments) {
    demo =
        HubcapProcess.startInterruptible(
            Map.of("HUBCAP_JAVA_OPTS", "-Xmx1g -Djava.io.tmpdir=" + temporary), List.of(arguments));
  }

  private static String psql(String line, String sql) throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", line).redirectErrorStream(true).start();
    try (OutputStream in = shell.getOutputStream()) {
      in.write(sql.getBytes(UTF_8));
    }
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as("%s%n%s", line, output).isZero();
    return output;
  }

  /** The local addresses, as /proc spells them, of the JVM's listeners and the databases'. */
  private List<String> listeningAddresses() throws IOException {
    Set<String> sockets = new HashSet<>();
    try (Stream<Path> files = Files.list(Path.of("/proc/" + demo.handle().pid() + "/fd"))) {
      files.forEach(file -> sockets.add(target(file)));
    }
    List<Integer> databases =
        PSQL.matcher(demo.out()).results().map(found -> Integer.valueOf(found.group(1))).toList();
    List<String> addresses = new ArrayList<>();
    for (Path table :
        Stream.of("/proc/net/tcp", "/proc/net/tcp6").map(Path::of).filter(Files::exists).toList()) {
      for (String line : Files.readAllLines(table)) {
        String[] fields = line.strip().split("[ :]+", -1);
        if (fields[5].equals("0A")
            && (sockets.contains("socket:[" + fields[13] + "]")
                || databases.contains(Integer.parseInt(fields[2], 16)))) {
          addresses.add(fields[1]);
        }
      }
    }
    return addresses;
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  private static List<String> processes() {
    return ProcessHandle.allProcesses()
        .flatMap(process -> process.info().commandLine().stream())
        .filter(line -> line.contains(temporary.toString()))
        .toList();
  }

  /** The unpacked PostgreSQL programs are kept for the next time. */
  private static void assertNothingLeft() throws IOException {
    assertThat(processes()).isEmpty();
    try (Stream<Path> files = Files.list(temporary)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .allMatch(name -> name.startsWith("hubcap-postgres-"));
    }
  }
}
