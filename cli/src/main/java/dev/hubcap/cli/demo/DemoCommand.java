package dev.hubcap.cli.demo;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.commands.StopSignal;
import dev.hubcap.cli.config.ConfigFile;
import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.operations.CopyRequest;
import dev.hubcap.cli.operations.Initializer;
import dev.hubcap.cli.operations.Survey;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.DataDirLock;
import dev.hubcap.cli.pipeline.Pipeline;
import dev.hubcap.cli.pipeline.Resources;
import dev.hubcap.cli.pipeline.TopicReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * {@code hubcap demo}. It goes through the same code as {@code init}, {@code run} and {@code wait}.
 */
@Command(name = "demo", description = "Start three embedded databases and play a short tour.")
public final class DemoCommand implements Callable<Integer> {
  @Option(names = "--stay", description = "Keep running after the tour, until Ctrl-C.")
  private boolean stay;

  @Spec private @Nullable CommandSpec spec;

  @Override
  public Integer call() throws IOException, SQLException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = requireNonNull(spec).commandLine().getErr();
    try (StopSignal stop = StopSignal.listen();
        Resources parts = new Resources()) {
      err.println("Starting three PostgreSQL databases.");
      DemoNodes nodes = DemoNodes.start(parts);
      stop.check();
      Deployment deployment = ConfigFile.read(nodes.file(), Map.of());
      err.println("Starting a Kafka broker, a Connect worker and the router.");
      Pipeline pipeline =
          parts.add(
              Pipeline.start(
                  deployment, DataDirLock.tryTake(deployment.dataDir(), "run").orElseThrow()));
      stop.check();
      TopicReader topics = parts.add(new TopicReader(deployment));
      Tour tour = new Tour(deployment, nodes, topics, out);
      tour.createTable();
      try (Survey survey = Survey.of(deployment, deployment.nodes(), true, CopyRequest.INIT)) {
        if (!survey.problems().isEmpty()) {
          throw CommandException.failed("The demo's databases are not fit: " + survey.problems());
        }
        new Initializer(deployment, survey, topics, 1, err).run();
      }
      tour.play(stop::check);
      if (stay) {
        nodes.printWaysIn(out);
        stop.await(pipeline.failure());
      }
      err.println("Stopping.");
    }
    return 0;
  }
}
