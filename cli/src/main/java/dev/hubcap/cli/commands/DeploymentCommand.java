package dev.hubcap.cli.commands;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.cli.config.ConfigFile;
import dev.hubcap.cli.config.Deployment;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A subcommand that works on the deployment in a file. */
abstract class DeploymentCommand implements Callable<Integer> {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The deployment's file (default: hubcap.yaml).")
  private @Nullable Path file;

  @Spec private @Nullable CommandSpec spec;

  /** Returns the exit status. */
  abstract int run(Deployment deployment);

  @Override
  public final Integer call() {
    Path named = file == null ? fileBeforeSubcommand() : file;
    return run(ConfigFile.read(named == null ? Path.of("hubcap.yaml") : named, System.getenv()));
  }

  private @Nullable Path fileBeforeSubcommand() {
    Object parent = requireNonNull(spec).parent().userObject();
    if (parent instanceof DeploymentCommand command) {
      return command.file;
    }
    return parent instanceof ErrorsCommand errors ? errors.file : null;
  }

  /** For results. */
  final PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  /** For progress and errors. */
  final PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  static ObjectNode jsonObject() {
    return JSON.createObjectNode();
  }

  final void print(JsonNode json) {
    out().println(json.toPrettyString());
  }
}
