package dev.hubcap.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.cli.embedded.EmbeddedDatabase;
import dev.hubcap.cli.pipeline.TopicReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the tests of redo and undo share. */
public final class Replays {
  private Replays() {}

  /** An empty database with no Hubcap in it. Closing drops it. */
  public static final class Plain implements AutoCloseable {
    private final Cluster holder = new Cluster();

    public Plain(int major) {
      holder.node("plain", Servers.shared(major));
    }

    public Node node() {
      return holder.get("plain");
    }

    /** As libpq writes it, with the login. */
    public String url() {
      return "postgresql://%s:%s@127.0.0.1:%d/%s"
          .formatted(
              EmbeddedDatabase.USER,
              node().server().password(),
              node().server().port(),
              node().database());
    }

    @Override
    public void close() {
      holder.close();
    }
  }

  /** The objects of {@link ObjectScripts}. Only on a node do sequences take strides. */
  public static List<String> objects(Node node) {
    return ObjectContents.of(node, ObjectScripts.SCHEMAS).stream()
        .map(line -> line.replaceFirst("^(sequence .*?(?:smallint|integer|bigint)) -?\\d+", "$1"))
        .sorted()
        .toList();
  }

  /** Settles, and gives the SCN of the next transaction. */
  public static long nextScn(Cluster cluster) {
    cluster.settle();
    try (TopicReader topics = new TopicReader(cluster.deployment())) {
      return topics.routerState().orElseThrow().value().scn() + 1;
    }
  }

  /** {@code hubcap mine}. Numbers among the arguments are spelt out. */
  public static Outcome mine(Cluster cluster, Object... arguments) {
    return cluster.hubcap(
        Stream.concat(Stream.of("mine"), Stream.of(arguments).map(String::valueOf))
            .toArray(String[]::new));
  }

  /** Runs the script with the real psql, whose two streams come as one. */
  public static Outcome psql(Node node, String script, String... options) {
    try {
      return psql(
          node,
          Files.writeString(Servers.newDirectory("script").resolve("script.sql"), script),
          options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Outcome psql(Node node, Path script, String... options) {
    try {
      ClientPrograms.assumeInstalled("psql");
      Process process =
          ClientPrograms.start(
              "psql",
              node,
              Stream.concat(Stream.of(options), Stream.of("-X", "-f", script.toString()))
                  .toArray(String[]::new));
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(process.waitFor(), output, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
