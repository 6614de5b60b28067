package dev.hubcap.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The files of {@code objects/}, which create, alter and drop one object of each kind. */
public final class ObjectScripts {
  /** Matches the names of their schemas. */
  public static final String SCHEMAS = "^kinds";

  private ObjectScripts() {}

  /** Roles belong to the server, which other tests share. */
  public static void createRoles(Cluster cluster) {
    for (Node node : cluster.nodes()) {
      for (String role : List.of("objects_owner", "objects_reader", "objects_clerk")) {
        if (node.query("SELECT 1 FROM pg_roles WHERE rolname = '" + role + "'").isEmpty()) {
          node.execute("CREATE ROLE " + role);
        }
      }
    }
  }

  /** Sends the statements one by one, and returns the warnings. */
  public static List<String> run(Node node, String name) {
    try (InputStream in =
        requireNonNull(ObjectScripts.class.getResourceAsStream("/objects/" + name + ".sql"))) {
      // A line that goes on a statement is indented, or begins with BEGIN or END.
      return Warnings.of(
          node, new String(in.readAllBytes(), UTF_8).split("(?<=;)\n(?! |BEGIN|END)"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
